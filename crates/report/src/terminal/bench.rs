//! The results of `incisor bench`: a run, scored findings, and the inventory.

use std::collections::BTreeMap;

use incisor_model::bench::{
    Basis, Bench, CellResult, CellVerdict, Coverage, Figure, Inventory, Origin, Scored, Standing,
};
use incisor_model::{Gate, Outcome, counted};

use super::page::{Page, escape, one_line};
use super::scan::wrapped;

/// How many cells a list names before it counts the rest.
const NAMED: usize = 8;

pub fn bench(bench: &Bench) -> String {
    let mut page = Page::default();
    for origin in Origin::ALL {
        let cells: Vec<_> = bench.cells.iter().filter(|it| it.origin == origin).collect();
        if cells.is_empty() {
            continue;
        }
        page.heading(&title(origin, cells.len()));
        let figures: Vec<_> = bench.figures.iter().filter(|it| it.origin == origin).collect();
        figures.chunk_by(|a, b| a.band == b.band).for_each(|band| figure_table(&mut page, band));
        let delivery = bench.delivery.get(&origin);
        if let Some(it) = delivery {
            let share = percent(Some(it.count as f64 / it.of as f64));
            page.blank();
            page.line(format!(
                "  Delivery to the orchestrated band: {} of {} ({share})",
                it.count, it.of
            ));
            if let others @ 1.. = (cells.len() - it.of) as u64 {
                let others = counted(others, "cell");
                page.line(format!("  Left out, as that band reads no such files: {others}"));
            }
        }
        let rows: Vec<_> = cells.into_iter().filter_map(cell_row).collect();
        if !rows.is_empty() {
            page.blank();
            page.columns(&["Cell", "Class", "Result"], rows);
        }
    }
    not_measured(&mut page, bench);
    if !bench.lost.is_empty() {
        page.heading("Lost since the baseline");
        bench
            .lost
            .iter()
            .for_each(|it| wrapped(&mut page, &format!("{}, by {}", it.cell, it.detector)));
    }
    blind_spots(&mut page, &bench.blind_spots);
    if !bench.notes.is_empty() {
        page.heading("Notes");
        bench.notes.iter().for_each(|note| wrapped(&mut page, note));
    }
    page.blank();
    page.verdict(&bench.gate());
    page.0
}

pub fn scored(scored: &Scored) -> String {
    let mut page = Page::default();
    for origin in Origin::ALL {
        let rows = scored.rows.iter().filter(|it| it.origin == origin);
        let (absent, rows): (Vec<_>, Vec<_>) =
            rows.partition(|it| it.verdict == CellVerdict::NotMeasured);
        if !rows.is_empty() || !absent.is_empty() {
            page.heading(&title(origin, rows.len() + absent.len()));
        }
        if !rows.is_empty() {
            let cells = rows
                .iter()
                .map(|it| vec![it.id.clone(), it.class.clone(), words(it.verdict).into()]);
            page.columns(&["Cell", "Class", "Result"], cells.collect());
            let caught = rows.iter().filter(|it| it.verdict == CellVerdict::Caught).count();
            page.line(format!(
                "  Caught {caught} of {}: a point estimate, from one run",
                rows.len()
            ));
        }
        if !absent.is_empty() {
            wrapped(
                &mut page,
                &format!("Not measured: {}", some(absent.iter().map(|it| &*it.id).collect())),
            );
        }
    }
    page.blank();
    page.verdict(&scored.gate());
    page.0
}

/// `gate` is that on the required cells.
pub fn inventory(inventory: &Inventory, gate: &Gate) -> String {
    let mut page = Page::default();
    page.heading(&format!("Cells ({})", inventory.n_cells));
    let cells = inventory
        .cells
        .iter()
        .map(|it| [&it.id, &it.class, it.band.name(), &it.shape].map(str::to_owned).into());
    page.columns(&["Cell", "Class", "Band", "Shape"], cells.collect());

    page.heading("Classes (cells caught / measured / in the corpus)");
    let counts = |it: Coverage| match it.cells {
        0 => "-".into(),
        cells => format!("{} / {} / {cells}", it.caught, it.measured),
    };
    let classes = inventory.classes.iter().map(|it| {
        vec![
            it.id.clone(),
            it.title.clone(),
            counts(it.real),
            counts(it.synthetic),
            standing(it.standing).into(),
        ]
    });
    page.columns(&["Class", "Title", "Real", "Synthetic", "Standing"], classes.collect());

    page.heading(&format!("CWE Top 25 ({})", escape(&inventory.top25_edition)));
    let weaknesses = inventory.top25.iter().map(|it| {
        let class = it.class.clone().unwrap_or("-".into());
        vec![format!("CWE-{}", it.cwe), it.title.clone(), class, standing(it.standing).into()]
    });
    page.columns(&["Weakness", "Title", "Class", "Standing"], weaknesses.collect());
    blind_spots(&mut page, &inventory.blind_spots);
    if gate.outcome != Outcome::Pass {
        page.blank();
        page.verdict(gate);
    }
    page.0
}

fn title(origin: Origin, cells: usize) -> String {
    let cells = counted(cells as u64, "cell");
    match origin {
        Origin::Real => format!("Real fixes ({cells})"),
        Origin::Synthetic => format!("Synthetic ({cells}, which say little about real code)"),
    }
}

/// The figures of one band, which end with their total.
fn figure_table(page: &mut Page, figures: &[&Figure]) {
    let band = figures[0].band.name();
    page.blank();
    if figures.iter().all(|it| it.measured == 0) {
        return page.line(format!("  {band}: not measured"));
    }
    let row = |it: &&Figure| {
        let basis = match it.basis {
            Basis::Rate => "rate",
            Basis::PointEstimate => "point estimate",
            Basis::NotMeasured => "not measured",
        };
        let mut row = vec![it.class.clone().unwrap_or("All".into())];
        row.extend([format!("{} of {}", it.measured, it.cells), it.caught.to_string()]);
        row.extend([it.recall, it.precision, it.pair_correct].map(percent));
        row.push(basis.into());
        row
    };
    let titles = [band, "Measured", "Caught", "Recall", "Precision", "Pair-correct", "Basis"];
    page.columns(&titles, figures.iter().map(row).collect());
}

/// `None` for a synthetic cell of which the figures say all.
fn cell_row(cell: &CellResult) -> Option<Vec<String>> {
    let alike = cell.trials.iter().filter(|it| it.verdict() == cell.verdict);
    let mut details: Vec<_> = match cell.verdict {
        CellVerdict::NotMeasured if cell.trials.is_empty() => vec!["no detector applies".into()],
        CellVerdict::NotMeasured => Vec::new(),
        CellVerdict::Missed => alike
            .filter_map(|it| Some(format!("{}: {}", it.detector, it.reason.as_ref()?)))
            .collect(),
        _ => vec![alike.map(|it| &*it.detector).collect::<Vec<_>>().join(", ")],
    };
    details.extend(cell.undelivered.iter().flatten().map(|it| format!("not delivered: {it}")));
    let result = match details.is_empty() {
        true if cell.origin == Origin::Synthetic => return None,
        true => words(cell.verdict).into(),
        false => format!("{} ({})", words(cell.verdict), details.join("; ")),
    };
    Some(vec![cell.id.clone(), cell.class.clone(), result])
}

/// Detectors that share a reason share a line.
fn not_measured(page: &mut Page, bench: &Bench) {
    let mut groups: BTreeMap<_, [Vec<&str>; 2]> = BTreeMap::new();
    for cell in &bench.cells {
        for trial in cell.trials.iter().filter(|it| it.runs.is_empty() && it.relevant) {
            let reason = one_line(trial.reason.as_deref().unwrap_or_default(), 300);
            let [detectors, cells] = groups.entry((trial.unreliable, reason)).or_default();
            detectors.push(&trial.detector);
            cells.push(&cell.id);
        }
    }
    if !groups.is_empty() {
        page.heading("Not measured");
    }
    for ((is_unreliable, reason), [detectors, cells]) in groups {
        let place = if is_unreliable { format!(" on {}", some(cells)) } else { String::new() };
        wrapped(page, &format!("{}{place}: {reason}", some(detectors)));
    }
}

fn blind_spots(page: &mut Page, spots: &[String]) {
    if !spots.is_empty() {
        page.heading(&format!("Blind spots ({})", spots.len()));
        wrapped(page, &spots.join(", "));
    }
}

fn some(mut names: Vec<&str>) -> String {
    names.sort_unstable();
    names.dedup();
    match names.split_at_checked(NAMED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// Rounded down, so that only all is 100%.
fn percent(ratio: Option<f64>) -> String {
    ratio.map_or("-".into(), |it| format!("{}%", (it * 100.0 + 1e-9).floor()))
}

fn words(verdict: CellVerdict) -> &'static str {
    match verdict {
        CellVerdict::Missed => "missed",
        CellVerdict::SafeSideOnly => "only the safe side flagged",
        CellVerdict::BothSides => "both sides flagged",
        CellVerdict::NotMeasured => "not measured",
        CellVerdict::Caught => "caught",
    }
}

fn standing(standing: Standing) -> &'static str {
    match standing {
        Standing::NoClass => "blind spot: no class",
        Standing::NoCell => "blind spot: no cell",
        Standing::NotMeasured => "blind spot: not measured",
        Standing::NeverCaught => "blind spot: never caught",
        Standing::SyntheticOnly => "only synthetic cells caught",
        Standing::PartlyCaught => "partly caught",
        Standing::Caught => "caught",
    }
}
