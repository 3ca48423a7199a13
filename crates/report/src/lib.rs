//! Reads stored results and renders them. Every view is a function of the report alone.

mod accepted_file;
mod cases_file;
mod commands;
mod document;
mod edit;
pub mod features;
mod floors_file;
mod gaps;
pub mod html;
mod markup;
mod output_kind;
pub mod review;
pub mod sarif;
mod scan_sarif;
mod sources;
mod stored;
mod stryker_config;
mod summary;
pub mod terminal;
mod test_names;

pub use accepted_file::{ACCEPTED_FILE, Accepted};
pub use cases_file::{past_cases, read_cases};
pub use document::{Document, pretty};
pub use edit::patch;
pub use floors_file::FloorsFile;
pub use gaps::{Gap, Gaps, find_gap, first_of_gap, mark_gaps};
pub use output_kind::OutputKind;
pub use scan_sarif::{ScanContext, scan_sarif};
pub use stored::{find_mutant, read_facts, read_report};
pub use stryker_config::StrykerConfig;
pub use summary::{read_any_report, read_summary};
pub use test_names::TestNames;
