//! The lowest score allowed in each area of a project.

use crate::{Gate, NOTHING_CHANGED, Outcome, Summary, Tallies, counted, tidy_path};

pub const DEFAULT_AREA: &str = "(default)";

#[derive(Debug, Clone, PartialEq)]
pub struct Floors {
    /// For the files in no area.
    pub default: f64,
    /// Each a path as its author wrote it.
    pub areas: Vec<(String, f64)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Area<'a> {
    pub name: &'a str,
    pub floor: f64,
    pub files: Vec<(&'a str, &'a Tallies)>,
}

impl Area<'_> {
    pub fn tallies(&self) -> Tallies {
        self.files.iter().map(|&(_, tallies)| tallies).sum()
    }

    /// `None` where there is no data.
    pub fn holds(&self) -> Option<bool> {
        self.tallies().score().map(|score| score.reaches(self.floor))
    }

    /// Today's score, cut to one decimal so that it still holds, if that is above the floor.
    pub fn raised_floor(&self) -> Option<f64> {
        let tallies = self.tallies();
        let tenths =
            (1000 * tallies.detected()).checked_div(tallies.detected() + tallies.undetected())?;
        Some(tenths as f64 / 10.0).filter(|&raised| raised > self.floor)
    }
}

impl Floors {
    /// The part of a path that an area's name stands for. Empty for the whole project.
    pub fn prefix(name: &str) -> String {
        tidy_path(name.trim()).trim_end_matches("/**").trim_start_matches('/').to_owned()
    }

    /// Every named area, in order of name, and then the default one if any file is left for it.
    pub fn apply<'a>(&'a self, summary: &'a Summary) -> Vec<Area<'a>> {
        let area =
            |(name, floor): &'a (String, f64)| Area { name, floor: *floor, files: Vec::new() };
        let mut areas: Vec<Area<'a>> = self.areas.iter().map(area).collect();
        areas.sort_by_key(|area| area.name);
        let prefixes: Vec<(String, bool)> = areas
            .iter()
            .map(|area| Self::prefix(area.name))
            // Letter case counts only where it tells files apart.
            .map(|prefix| {
                (prefix.clone(), summary.files.keys().any(|path| is_within(path, &prefix, true)))
            })
            .collect();
        let mut rest = Area { name: DEFAULT_AREA, floor: self.default, files: Vec::new() };
        for (path, tallies) in &summary.files {
            let matches = prefixes
                .iter()
                .enumerate()
                .filter(|(_, (prefix, exact))| is_within(path, prefix, *exact));
            let longest = matches.max_by_key(|(_, (prefix, exact))| (prefix.len(), *exact));
            longest.map_or(&mut rest, |(at, _)| &mut areas[at]).files.push((path, tallies));
        }
        areas.extend(Some(rest).filter(|rest| !rest.files.is_empty()));
        areas
    }

    /// The areas that hold none of the project's `files`, and nothing of the report.
    pub fn missing(&self, files: &[String], summary: Option<&Summary>) -> Vec<&str> {
        // With no report, nobody knows where its paths will start.
        let starts_anywhere = summary.is_none_or(|it| it.has_short_paths);
        let exists = |name: &str| {
            let prefix = Self::prefix(name);
            let holds = |path: &str| is_within(path, &prefix, false);
            let holds_below =
                |path: &str| path.match_indices('/').any(|(at, _)| holds(&path[at + 1..]));
            summary.is_some_and(|it| it.files.keys().any(|path| holds(path)))
                || files.iter().any(|path| holds(path) || starts_anywhere && holds_below(path))
        };
        self.areas.iter().map(|(name, _)| name.as_str()).filter(|name| !exists(name)).collect()
    }
}

/// On whole segments, so `src/auth` does not hold `src/author.ts`.
fn is_within(path: &str, prefix: &str, exact_case: bool) -> bool {
    let Some((head, tail)) = path.split_at_checked(prefix.len()) else { return false };
    let same = if exact_case { head == prefix } else { head.eq_ignore_ascii_case(prefix) };
    prefix.is_empty() || same && (tail.is_empty() || tail.starts_with('/'))
}

impl Gate {
    /// `strict` refuses an area with no data. Changed lines are held to the floors, though no other part is.
    pub fn of_floors(areas: &[Area<'_>], summary: &Summary, strict: bool) -> Self {
        let mut gate = Self { outcome: Outcome::Pass, reasons: Vec::new() };
        let part = summary.why_a_part().filter(|_| strict || !summary.is_diff);
        if part.is_none() && summary.is_empty_diff() {
            gate.note(Outcome::Pass, NOTHING_CHANGED.into());
            return gate;
        }
        let undecidable = summary.undecidable().filter(|_| !summary.is_empty_diff());
        if let Some(why) = undecidable.or(part) {
            gate.note(Outcome::NotMeasured, why);
            return gate;
        }
        let those =
            |holds| areas.iter().filter(move |area| area.holds() == holds).map(|area| area.name);
        for name in those(Some(false)) {
            gate.note(Outcome::GateFailed, format!("{name} is below its floor"));
        }
        if let Some(gap) = &summary.gap {
            gate.note(Outcome::NotMeasured, gap.clone());
        }
        if gate.outcome == Outcome::Pass {
            gate.note(
                Outcome::Pass,
                format!(
                    "{} at or above the floor",
                    counted(those(Some(true)).count() as u64, "area")
                ),
            );
        }
        let blank: Vec<&str> = those(None).collect();
        if !blank.is_empty() {
            let outcome = if strict { Outcome::NotMeasured } else { Outcome::Pass };
            gate.note(outcome, format!("no data for {}", blank.join(", ")));
        }
        gate.reasons.extend(summary.why_a_part());
        gate
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn summary(files: &[(&str, u64, u64)]) -> Summary {
        let tallies = |&(path, killed, survived): &(&str, u64, u64)| {
            let mut tallies = Tallies::default();
            tallies.add("Killed", killed);
            tallies.add("Survived", survived);
            (path.to_owned(), tallies)
        };
        Summary { files: files.iter().map(tallies).collect(), ..Summary::default() }
    }

    fn floors(areas: &[(&str, f64)]) -> Floors {
        Floors {
            default: 50.0,
            areas: areas.iter().map(|&(name, floor)| (name.into(), floor)).collect(),
        }
    }

    fn homes(areas: &[&str], path: &str) -> String {
        let floors = floors(&areas.iter().map(|&name| (name, 0.0)).collect::<Vec<_>>());
        let summary = summary(&[(path, 1, 0)]);
        floors.apply(&summary).iter().find(|area| !area.files.is_empty()).unwrap().name.to_owned()
    }

    #[test]
    fn the_longest_prefix_wins_on_whole_segments() {
        assert_eq!(
            homes(&["src/auth/", "src", "src/auth/jwt.ts"], "src/auth/jwt.ts"),
            "src/auth/jwt.ts"
        );
        assert_eq!(homes(&["src/auth", "src"], "src/author.ts"), "src");
        assert_eq!(homes(&["src/a.ts"], "src/a.tsx"), DEFAULT_AREA);
        assert_eq!(homes(&[r".\SRC\auth\"], "src/auth/jwt.ts"), r".\SRC\auth\");
    }

    #[test]
    fn the_areas_summed_tallies_decide_and_not_its_files() {
        let (floors, summary) =
            (floors(&[("src", 60.0)]), summary(&[("src/a", 0, 1), ("src/b", 9, 0)]));
        assert_eq!(Gate::of_floors(&floors.apply(&summary), &summary, true).outcome, Outcome::Pass);
    }

    const PATH: &str = "(a|b|ab)(/(a|b|ab)){0,2}";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn each_file_is_in_one_area_whatever_the_order_and_raising_keeps_every_verdict(
            files in prop::collection::btree_map(PATH, (0..2000u64, 0..2000u64), 0..8),
            areas in prop::collection::btree_map(PATH, 0.0..=100.0f64, 0..5),
        ) {
            let summary = summary(&files.iter().map(|(path, &(killed, survived))| (&**path, killed, survived)).collect::<Vec<_>>());
            let floors = Floors { default: 50.0, areas: areas.into_iter().collect() };
            let applied = floors.apply(&summary);
            prop_assert_eq!(applied.iter().map(|area| area.files.len()).sum::<usize>(), files.len());

            let reversed = Floors { areas: floors.areas.iter().rev().cloned().collect(), ..floors.clone() };
            prop_assert_eq!(&reversed.apply(&summary), &applied);

            for area in applied {
                let raised = Area { floor: area.raised_floor().unwrap_or(area.floor), ..area.clone() };
                prop_assert!(raised.floor >= area.floor);
                prop_assert_eq!((raised.holds(), raised.raised_floor()), (area.holds(), None));
            }
        }
    }
}
