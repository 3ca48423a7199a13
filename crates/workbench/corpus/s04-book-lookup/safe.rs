use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::Json;
use serde::{Deserialize, Serialize};
use sqlx::{FromRow, PgPool};

#[derive(Deserialize)]
pub struct Search {
    author: String,
}

#[derive(Serialize, FromRow)]
pub struct Book {
    title: String,
    year: i32,
}

pub async fn by_author(
    State(pool): State<PgPool>,
    Query(search): Query<Search>,
) -> Result<Json<Vec<Book>>, StatusCode> {
    let author = search.author.trim().to_lowercase();
    let sql = "SELECT title, year FROM books WHERE lower(author) = $1";
    let books = sqlx::query_as::<_, Book>(sql)
        .bind(author)
        .fetch_all(&pool)
        .await
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(Json(books))
}
