//! A detector made of ast-grep rules and regular expressions.

mod grammar;
mod rule;
mod search;
#[cfg(test)]
mod tests;
mod utils;

use std::any::Any;
use std::sync::Arc;

use incisor_model::{Error, Result};
use serde_json::Value;
use serde_saphyr::Spanned;

use crate::definition::{Definition, Document};
use crate::{About, Detection, Detector, Extent, Sources};
use rule::Rule;
pub use search::run;
pub use utils::Utils;

pub struct Rules {
    about: About,
    rules: Vec<Rule>,
    is_production_only: bool,
}

impl Rules {
    pub(crate) fn new(
        document: &Document,
        definition: &Definition,
        list: &Spanned<Vec<Spanned<Value>>>,
        utils: &Arc<Utils>,
    ) -> Result<Self> {
        if list.value.is_empty() {
            let error = Error::input("`rules` is empty", "Add a rule.");
            return Err(document.blame(Some(list.referenced), error));
        }
        let rule =
            |it: &Spanned<Value>| Rule::new(&it.value, document.place(Some(it.referenced)), utils);
        let rules = list.value.iter().map(rule).collect::<Result<Vec<_>>>()?;
        let mut files: Vec<_> =
            rules.iter().flat_map(Rule::dialects).flat_map(grammar::files).copied().collect();
        files.sort_unstable();
        files.dedup();
        if rules.iter().any(|it| it.dialects().next().is_none()) {
            files.clear();
        }
        let about = definition.about(document, &files)?;
        Ok(Self { about, rules, is_production_only: definition.production_only })
    }

    /// Compiles now what would be compiled when a file needs it.
    pub(crate) fn check(&self) -> Result<()> {
        self.rules.iter().try_for_each(Rule::check)
    }
}

impl Detector for Rules {
    fn about(&self) -> &About {
        &self.about
    }

    fn run(&self, sources: &Sources) -> Detection {
        run(&[self], sources).remove(0)
    }

    fn extent(&self) -> Extent {
        Extent::Lines
    }
}

impl dyn Detector {
    /// Rules run together, so that a file is parsed once for all of them.
    pub(crate) fn rules(&self) -> Option<&Rules> {
        (self as &dyn Any).downcast_ref()
    }
}
