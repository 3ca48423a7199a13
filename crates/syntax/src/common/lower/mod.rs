//! Builds the common tree from each language's own.

mod imports;
pub mod js;
pub mod python;
pub mod rust;

use incisor_model::Span;

use super::tree::{Shape, Tree};
use crate::component::blocks;
use crate::ignore::Comment;
use crate::js::Script;
use crate::{Language, ParseError};

pub fn file(tree: &mut Tree, path: &str) -> Result<Vec<Comment>, ParseError> {
    tree.open(Shape::Other, Span::new(0, tree.text.len() as u32), "");
    let mut comments = Vec::new();
    match tree.language {
        Language::Python => comments = python::lower(tree)?,
        Language::Rust => comments = rust::lower(tree)?,
        language => {
            for (start, script) in scripts(language, path, tree.text)? {
                let locate = |it: ParseError| ParseError { offset: it.offset + start, ..it };
                comments.extend(js::lower(tree, script, start).map_err(locate)?);
            }
        }
    }
    tree.close();
    Ok(comments)
}

pub fn parses(language: Language, path: &str, text: &str) -> bool {
    match language {
        Language::Python => crate::python::tree::parse(text).is_ok(),
        Language::Rust => crate::rust::parse::file(text).is_ok(),
        _ => scripts(language, path, text)
            .is_ok_and(|all| all.into_iter().all(|it| js::parses(it.1))),
    }
}

/// Each with its offset in the file.
fn scripts<'a>(
    language: Language,
    path: &str,
    text: &'a str,
) -> Result<Vec<(u32, Script<'a>)>, ParseError> {
    if matches!(language, Language::Vue | Language::Svelte) {
        Ok(blocks::find(language, text)?
            .iter()
            .map(|it| (it.span.start, it.script(text)))
            .collect())
    } else {
        Ok(vec![(0, Script::of_file(path, text))])
    }
}
