//! The closing summary of `incisor check`.

use incisor_model::{Gate, Outcome};

use super::page::Page;

/// Each gate's name, verdict and own view. The view is shown only where the gate does not pass.
pub fn gates(gates: &[(&str, &Gate, &str)], overall: &Gate) -> String {
    let mut page = Page::default();
    for (name, _, view) in
        gates.iter().filter(|(_, gate, view)| gate.outcome != Outcome::Pass && !view.is_empty())
    {
        page.heading(&format!("== {name}"));
        page.line(view.trim_end());
    }
    page.heading("Summary");
    for (name, gate, _) in gates {
        page.0 += &format!("  {name:9} ");
        page.verdict(gate);
    }
    page.blank();
    page.verdict(overall);
    page.0
}
