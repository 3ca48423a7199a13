//! Everything that touches the machine: disposable copies and their confinement, the guard on the
//! owner's tree, supervised processes and git. The only crate that spawns, signals or deletes.

mod activity;
mod capture;
mod changes;
mod copy;
mod digests;
mod environment;
mod files;
pub mod git;
pub mod helper;
pub mod history;
mod inputs;
pub mod interrupt;
mod listing;
mod namespaces;
pub mod objects;
mod paths;
mod platform;
mod repoint;
mod revision;
mod scratch;
mod secrets;
mod skip;
mod snapshot;
mod supervise;
mod threads;
mod tree;
mod watchdog;
mod workspace;

pub use activity::Activity;
pub use capture::{Captured, capture};
pub use changes::{ChangedLines, Changes, Removal};
pub use files::{
    cache_home, entries, find_program, output_dir, read_text, remove, write_atomically,
    write_atomically_with,
};
pub use inputs::{
    ABSENT, Inputs, content_digest, keep_digests, own_digest, stamp, tools_digest, without_root,
};
pub use listing::{closed_folders, list_files, read_listed};
pub use namespaces::enter_namespaces;
pub use platform::{Need, Policy, Read, Refusal};
pub use repoint::Repointer;
pub use revision::Revision;
pub use scratch::Scratch;
pub use secrets::Secrets;
pub use skip::is_installed;
pub use snapshot::Snapshot;
pub use supervise::{Deadline, Exit, Launch, Process, Received};
pub use threads::{each, lock};
pub use tree::Tree;
pub use watchdog::serve_watchdog;
pub use workspace::{Launcher, Restored, WORKER_VARIABLE, Workspace};
