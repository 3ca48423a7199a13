//! Copies of the owner's tree. The tree is read once into a [`Master`]; each workspace lays the
//! master's nodes out as a [`Mirror`], which can find and undo what a trial changed.

mod capture;
mod home;
mod layout;
mod mirror;
mod node;
mod overlay;
mod repository;
mod store;

pub(crate) use capture::{Master, Usage};
pub(crate) use mirror::Mirror;
