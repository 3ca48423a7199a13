//! Linux.

mod confine;
pub(crate) mod overlay;
pub(crate) mod table;
mod unchecked;
mod watch;

pub(crate) use confine::Sandbox;
pub(super) use confine::{best_confinement, can_monitor, listeners};
pub(crate) use unchecked::with_tag;
pub(crate) use watch::Watch;
