use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::Router;

async fn serve_artifact(
    State(root): State<Arc<PathBuf>>,
    Path(name): Path<String>,
) -> Result<Vec<u8>, StatusCode> {
    let file = root.join(name);
    let file = file.canonicalize().map_err(|_| StatusCode::NOT_FOUND)?;
    if !file.starts_with(root.as_path()) {
        return Err(StatusCode::NOT_FOUND);
    }
    tokio::fs::read(file).await.map_err(|_| StatusCode::NOT_FOUND)
}

pub fn routes(root: PathBuf) -> std::io::Result<Router> {
    let root = Arc::new(root.canonicalize()?);
    Ok(Router::new().route("/artifacts/{*name}", get(serve_artifact)).with_state(root))
}
