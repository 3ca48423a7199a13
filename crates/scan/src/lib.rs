//! Finds security defects in source text. A detector that did not run is never clean.

mod bands;
mod baseline;
mod catalog;
pub mod category;
pub mod client;
mod coverage;
mod definition;
pub mod dependencies;
mod detect;
mod detector;
mod external;
mod fingerprint;
mod flows;
mod foreign;
mod headers;
pub mod http;
mod located;
pub mod mediation;
mod production;
mod rules;
mod run;
mod sample;
mod scope;
pub mod secrets;
mod settings;
mod sources;
pub mod stored;
mod suppression;
mod sweep;
pub mod taxonomy;
mod workers;

pub use baseline::Baseline;
pub use catalog::{built_in, catalog};
pub use detector::{About, Detection, Detector, Extent, Sample, State};
pub use run::{Job, Reaction};
pub use settings::Settings;
pub use sources::Sources;
pub use workers::{Workers, serve_detectors};

// For the workbench, which runs detectors on projects of its own making and judges their findings.
pub use bands::exhibit::lines_shown;
pub use catalog::select;
pub use detect::requests_of;
pub use foreign::{Reported, read_foreign, read_listed};
pub use sample::lay_out;
pub use scope::shipped;
