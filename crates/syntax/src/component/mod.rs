use crate::proposal::Survey;
use crate::{Instrumented, ParseError};
use incisor_model::{Mutation, Switch};

pub(crate) fn survey(_: crate::Language, _: &str) -> Result<Survey, ParseError> {
    Err(unsupported())
}
pub(crate) fn instrument(
    _: crate::Language,
    _: &str,
    _: &[(Switch, &Mutation)],
    _: &str,
) -> Result<Instrumented, ParseError> {
    Err(unsupported())
}
fn unsupported() -> ParseError {
    ParseError { offset: 0, message: "incisor has no operators for this language".into() }
}
