//! What is remembered of the servers' tools, for which none has to be started.

use crate::model::{KnownTool, Result, ServerId, ToolChanges, one_line, tool_changes};
use crate::store::Store;

const LONGEST_DESCRIPTION: usize = 200;

pub async fn known_tools(store: &Store) -> Result<Vec<KnownTool>> {
    let lists = store.browse(|store| store.known_tools(None)).await?;
    let known = lists.into_iter().flat_map(|(server, tools)| {
        tools.into_iter().map(move |tool| KnownTool {
            server: server.clone(),
            name: tool.name,
            title: tool.title,
            description: tool.description.map(|text| one_line(&text, LONGEST_DESCRIPTION)),
        })
    });
    Ok(known.collect())
}

pub async fn latest_tool_changes(store: &Store, server: ServerId) -> Result<Option<ToolChanges>> {
    store
        .browse(move |store| {
            let change = store.latest_tool_change(&server)?;
            Ok(change.and_then(|(before, after, at)| tool_changes(&before, &after, at)))
        })
        .await
}
