//! The protocol's requests, each passed on to a tool or to the saved tasks.

use std::borrow::Cow;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CancelTaskParams, GetTaskParams, GetTaskResult,
    Implementation, ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities,
    ServerConfig, UpdateTaskParams,
};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::tasks::{Store, Time};
use crate::tools;

/// rmcp's own context. Whatever handles a request takes it as an argument, reports through its
/// peer, and does not keep it.
pub type RequestContext = rmcp::service::RequestContext<RoleServer>;

pub struct SampleServer {
    store: Store,
}

impl SampleServer {
    pub fn new(store: Store) -> Self {
        Self { store }
    }
}

impl ServerHandler for SampleServer {
    #[expect(deprecated, reason = "a monitor has to show log messages while servers send them")]
    fn get_info(&self) -> ServerConfig {
        let capabilities =
            ServerCapabilities::builder().enable_logging().enable_tools().enable_tasks();
        let identity = Implementation::new("taskwatch-sample", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities.build())
            .with_server_info(identity.with_title("Taskwatch sample server"))
            .with_instructions(
                "Tools to try Taskwatch with. None of them changes your files or uses the network.",
            )
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(&[ProtocolVersion::V_2026_07_28])
    }

    async fn list_tools(
        &self,
        _request: Option<PaginatedRequestParams>,
        _context: RequestContext,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::definitions()))
    }

    #[tracing::instrument(skip_all, fields(request = %context.id, tool = %request.name))]
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext,
    ) -> Result<CallToolResponse, ErrorData> {
        tools::call(request, &self.store, &context).await
    }

    #[tracing::instrument(skip_all, fields(request = %context.id))]
    async fn get_task(
        &self,
        request: GetTaskParams,
        context: RequestContext,
    ) -> Result<GetTaskResult, ErrorData> {
        let task = self.store.get(&request.task_id).await?;
        Ok(GetTaskResult::new(task.describe(Time::now())))
    }

    #[tracing::instrument(skip_all, fields(request = %context.id))]
    async fn update_task(
        &self,
        request: UpdateTaskParams,
        context: RequestContext,
    ) -> Result<(), ErrorData> {
        let responses = request.input_responses;
        self.store.change(&request.task_id, move |task| task.answer(&responses, Time::now())).await
    }

    #[tracing::instrument(skip_all, fields(request = %context.id))]
    async fn cancel_task(
        &self,
        request: CancelTaskParams,
        context: RequestContext,
    ) -> Result<(), ErrorData> {
        self.store
            .change(&request.task_id, |task| {
                task.cancel(Time::now());
                Ok(())
            })
            .await
    }
}
