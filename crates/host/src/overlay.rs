//! Lends a folder to a copy without copying it: the copy sees its files, and keeps its own writes.
//! The mounts live in a namespace that only this process and its children can see.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod unavailable;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use unavailable::*;
