use crate::proposal::Survey;
use crate::{Instrumented, ParseError};
use incisor_model::{Mutation, Switch};
pub(crate) fn operator_names() -> impl Iterator<Item = &'static str> {
    std::iter::empty()
}

pub(crate) fn survey(_: &str) -> Result<Survey, ParseError> {
    Err(unsupported())
}
pub(crate) fn instrument(
    _: &str,
    _: &[(Switch, &Mutation)],
    _: &str,
) -> Result<Instrumented, ParseError> {
    Err(unsupported())
}
fn unsupported() -> ParseError {
    ParseError { offset: 0, message: "incisor has no operators for this language".into() }
}
