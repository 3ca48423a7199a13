//! Where a run's time went.

use incisor_model::{Stage, Timings};

use super::page::Page;

pub fn timings(timings: &Timings) -> String {
    let seconds = |ms: u64| format!("{:>7.2}", ms as f64 / 1000.0);
    let total: u64 = timings.stages.iter().map(|cost| cost.ms).sum();
    let row = |name: &str, ms: u64, mutants: Option<u64>| {
        let share = format!("{:>4.0}%", 100.0 * ms as f64 / total.max(1) as f64);
        vec![
            name.into(),
            seconds(ms),
            share,
            mutants.map_or(String::new(), |it| format!("{it:>7}")),
        ]
    };
    let stages = timings.stages.iter().map(|cost| row(name(cost.stage), cost.ms, cost.mutants));
    let floor = timings.floor_ms.map(|ms| row("Floor", ms, None));
    let mut page = Page::default();
    page.heading("Where the time went");
    page.columns(
        &["Stage", "Seconds", "Share", "Mutants"],
        stages.chain([row("Total", total, None)]).chain(floor).collect(),
    );
    if timings.floor_ms.is_some() {
        page.line("  The floor is one build, one baseline, and the deciding tests' own time.");
    }
    page.0
}

fn name(stage: Stage) -> &'static str {
    match stage {
        Stage::TreeCheck => "Tree check",
        Stage::Copy => "Copy",
        Stage::TypeCheck => "Type check",
        Stage::Instrument => "Instrument and build",
        Stage::Baseline => "Baseline",
        Stage::Controls => "Controls",
        Stage::Killed => "Killed",
        Stage::Survivors => "Survivors",
        Stage::Timeouts => "Timeouts",
        Stage::Others => "Other mutants",
    }
}
