use crate::runner::{Site, Target};
use crate::stop::Step;
use incisor_host::Workspace;
use incisor_model::Switch;

/// `tsconfig` is the config of a toolchain that refuses ill-typed code by itself, as ts-jest does.
pub(super) fn ill_typed(
    _: &Site<'_>,
    _tsconfig: Option<&std::path::Path>,
    _: &dyn Fn() -> Step<Vec<Workspace>>,
    _: &[Target<'_>],
) -> Step<Vec<(Switch, String)>> {
    Ok(Vec::new())
}
