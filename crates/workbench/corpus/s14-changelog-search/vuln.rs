use axum::extract::Query;
use axum::http::StatusCode;
use axum::Json;
use serde::Deserialize;
use tokio::process::Command;

const CHANGELOG: &str = "data/changelog.gz";

#[derive(Deserialize)]
pub struct Search {
    text: String,
}

pub async fn search_changelog(Query(search): Query<Search>) -> Result<Json<Vec<String>>, StatusCode> {
    let output = Command::new("sh")
        .arg("-c")
        .arg(format!("rg -z -F -m 200 -e '{}' {CHANGELOG}", search.text))
        .kill_on_drop(true)
        .output()
        .await
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    let found = String::from_utf8_lossy(&output.stdout);
    Ok(Json(found.lines().map(str::to_owned).collect()))
}
