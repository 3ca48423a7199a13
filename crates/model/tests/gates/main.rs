//! Every way in which a gate can end, with the words that it uses.

mod floors;
mod judge;
mod payloads;
mod run;
mod scan;

use incisor_model::Gate;

/// The exit code, and then the reasons.
fn told(gate: Gate) -> String {
    format!("{} {}", gate.outcome.exit_code(), gate.reasons.join("; "))
}
