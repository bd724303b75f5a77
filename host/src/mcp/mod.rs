//! The MCP server: its methods here, the tools in `tools/`, and the wire in `stdio.rs`.

mod message;
mod place;
mod stdio;
mod tools;
mod workspace;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use neuralmind_runtime::settings;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use self::stdio::Stdio;
use self::workspace::{Refusal, Workspace};

const INSTRUCTIONS: &str = "A local index of this project's code and history. Use neuralmind_query \
    to find code by what it does, neuralmind_skeleton before reading a long file, and \
    neuralmind_impact before changing a symbol. neuralmind_sessions finds earlier work, and \
    neuralmind_remember stores what the user wants kept.";

/// Serves on standard input and output until the client leaves.
pub fn serve(folder: &Path) -> Result<()> {
    let server = Server { workspace: Arc::new(Workspace::around(folder)?), tools: tools::all() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        match server.serve(Stdio::open()?).await {
            Ok(service) => service.waiting().await.map(drop).context("the server failed"),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(cause).context("this command is for an MCP client to start"),
        }
    })
}

struct Server {
    workspace: Arc<Workspace>,
    tools: Vec<tools::Tool>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("neuralmind", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("there is one page; leave out `cursor`", None));
        }
        // Every listed tool costs the model context on every turn.
        let lists_all =
            settings::get(settings::MCP_TOOLS).is_some_and(|it| it.eq_ignore_ascii_case("all"));
        let listed = self.tools.iter().filter(|tool| lists_all || tool.is_listed);
        Ok(ListToolsResult::with_all_items(listed.map(|tool| tool.definition.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.definition.name == request.name) else {
            let names: Vec<_> = self.tools.iter().map(|tool| &*tool.definition.name).collect();
            let advice = format!("there is no such tool; use one of {}", names.join(", "));
            return Err(ErrorData::invalid_params(advice, None));
        };
        let (call, workspace) = (tool.call, Arc::clone(&self.workspace));
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let client = context.client_info().map(|it| it.name).unwrap_or_default();
        let outcome = off_runtime(move || call(&workspace, client, arguments)).await;
        let text = |value: Value| ContentBlock::text(value.to_string());
        Ok(CallToolResponse::from(match outcome {
            Ok(parts) => CallToolResult::success(parts.into_iter().map(text).collect()),
            Err(error) => {
                let code = error.downcast_ref().map_or("failed", Refusal::code);
                let error = json!({ "error": format!("{error:#}"), "code": code });
                CallToolResult::error(vec![text(error)])
            }
        }))
    }
}

/// A sandbox blocks on a runtime of its own, which a thread of this one may not do.
async fn off_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().spawn(move || drop(sender.send(work())))?;
    receiver.await.context("the tool crashed; please report this")?
}
