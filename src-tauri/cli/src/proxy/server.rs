//! What the proxy does with each of the agent's requests.

use std::sync::Arc;

use rmcp::model::{
    ClientNotification, ClientRequest, CustomRequest, CustomResult, ErrorCode, ServerConfig,
    ServerResult, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, Service};
use serde_json::{Value, json};
use taskwatch_api::{Error, Json, RELAYED_METHODS, command};
use tokio_util::sync::CancellationToken;

use super::call::Calls;
use super::introduction::Introduction;
use super::roots::Roots;
use super::session::Session;
use super::shape::{self, Era};
use super::{RequestContext, errors, lists};
use crate::commands::note;

const CALL: &str = "tools/call";
const NAMELESS: &str = "unnamed agent";

/// Hands rmcp the requests that we pass on as custom ones, since its typed results drop fields.
pub struct Untyped(Proxy);

impl Untyped {
    pub fn new(
        session: Arc<Session>,
        introduction: Arc<Introduction>,
        agent_gone: CancellationToken,
    ) -> Self {
        Self(Proxy {
            session,
            introduction,
            agent_gone,
            calls: Calls::default(),
            roots: Roots::default(),
        })
    }
}

impl Service<RoleServer> for Untyped {
    async fn handle_request(
        &self,
        mut request: ClientRequest,
        context: RequestContext,
    ) -> Result<ServerResult, ErrorData> {
        match &request {
            ClientRequest::InitializeRequest(opening) => {
                self.0.introduce(opening.params.client_info.name.clone()).await?;
            }
            // A modern client may have made its discovery through another proxy.
            ClientRequest::DiscoverRequest(_) | ClientRequest::SubscriptionsListenRequest(_) => {
                self.0.introduce(client_name(&context)).await?;
            }
            typed if is_passed_on(typed.method()) => {
                let params = json!(typed)["params"].take();
                let custom = CustomRequest::new(typed.method(), Some(params));
                request = ClientRequest::CustomRequest(custom);
            }
            _ => {}
        }
        self.0.handle_request(request, context).await
    }

    async fn handle_notification(
        &self,
        notification: ClientNotification,
        context: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.0.handle_notification(notification, context).await
    }

    fn get_info(&self) -> ServerConfig {
        self.0.introduction.offer()
    }
}

struct Proxy {
    session: Arc<Session>,
    introduction: Arc<Introduction>,
    agent_gone: CancellationToken,
    calls: Calls,
    roots: Roots,
}

impl Proxy {
    async fn introduce(&self, client: String) -> Result<(), ErrorData> {
        self.session.arrive(client).await.map_err(|error| {
            let error = Error::from(error);
            note(&format!("taskwatch: {}", error.message));
            errors::passed_on(error)
        })?;
        self.introduction.prepare().await.map_err(errors::passed_on)
    }

    async fn call(&self, params: Value, context: &RequestContext) -> Result<Value, ErrorData> {
        if let Some(question) = self.roots.ask_modern(&self.session, &params, context).await {
            return Ok(question);
        }
        self.calls.make(&self.session, params, context, &self.agent_gone).await
    }

    /// A server that is not up yet has empty lists, and the agent is told when that changes.
    async fn ask(
        &self,
        method: String,
        params: Value,
        context: &RequestContext,
    ) -> Result<Value, ErrorData> {
        let Some((list, empty)) = shape::empty_list(&method) else {
            return self.pass_on(method, params, context).await;
        };
        self.introduction.prepare().await.map_err(errors::passed_on)?;
        if self.introduction.is_connecting() {
            return Ok(empty);
        }
        match self.pass_on(method, params, context).await {
            Err(error)
                if error.code == ErrorCode::METHOD_NOT_FOUND && self.introduction.lacks(list) =>
            {
                Ok(empty)
            }
            outcome => outcome,
        }
    }

    async fn pass_on(
        &self,
        method: String,
        params: Value,
        context: &RequestContext,
    ) -> Result<Value, ErrorData> {
        let (session, params) = (self.session.id.clone(), Json::of(&params));
        let asking = async {
            self.session.client.execute(command::AgentRequest { session, method, params }).await
        };
        let asking = context.ct.run_until_cancelled(self.agent_gone.run_until_cancelled(asking));
        let result = asking.await.flatten().ok_or_else(errors::abandoned)?;
        result.map(|result| result.value()).map_err(|error| errors::passed_on(error.into()))
    }
}

impl ServerHandler for Proxy {
    fn get_info(&self) -> ServerConfig {
        self.introduction.offer()
    }

    async fn on_custom_request(
        &self,
        CustomRequest { method, params, .. }: CustomRequest,
        context: RequestContext,
    ) -> Result<CustomResult, ErrorData> {
        if !is_passed_on(&method) {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "Method not found", None));
        }
        let mut params = params.filter(Value::is_object).unwrap_or_else(|| json!({}));
        if !context.meta.is_empty() {
            params["_meta"] = json!(context.meta);
        }
        self.session.arrive(client_name(&context)).await.map_err(errors::not_made)?;
        self.roots.ask_legacy_once(&self.session, &context.peer).await;
        let result = match method.as_str() {
            CALL => self.call(params, &context).await?,
            _ => self.ask(method.clone(), params, &context).await?,
        };
        shape::result(&method, result, Era::of(&context)).map(CustomResult)
    }

    /// Every list is accepted, since rmcp narrows the filter to what the server offers.
    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let lists = SubscriptionFilter::builder().tools_list_changed().prompts_list_changed();
        Some(lists.resources_list_changed().build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        tokio::select! {
            () = subscription.cancelled() => {}
            () = self.agent_gone.cancelled() => {}
            () = lists::tell_modern_client(&self.session, &self.introduction, subscription.sink()) => {}
        }
        Ok(())
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.roots.ask_legacy_once(&self.session, &context.peer).await;
    }

    async fn on_roots_list_changed(&self, context: NotificationContext<RoleServer>) {
        self.roots.ask_legacy_again(&self.session, &context.peer).await;
    }
}

fn is_passed_on(method: &str) -> bool {
    method == CALL || RELAYED_METHODS.contains(&method)
}

fn client_name(context: &RequestContext) -> String {
    context.client_info().map_or_else(|| NAMELESS.to_owned(), |info| info.name)
}
