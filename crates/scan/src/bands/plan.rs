//! Divides a file, and the definitions that it needs, into requests that fit the model.

use super::exhibit::{Exhibit, quoted};
use super::listing::{Excerpt, LONGEST_ROW, Listings};
use crate::client::Fault;
use incisor_project::graph::Graph;

/// Fewer rows than this are too few to be judged in halves.
const FEWEST_TO_HALVE: usize = 80;
/// Even under the tightest limit, a prompt has room for some rows of two files.
pub const LEAST_ROOM: usize = 3 * LONGEST_ROW;

/// What one request shows.
pub struct Task {
    pub code: Excerpt,
    definitions: Vec<Excerpt>,
}

/// Finds the definitions that an excerpt depends on.
pub struct Imports<'a> {
    pub graph: Graph<'a>,
    pub depth: usize,
    pub is_excerpt: bool,
}

impl Imports<'_> {
    /// What cannot be found or read goes to `gaps`.
    pub fn of(&self, code: &Excerpt, listings: &Listings, gaps: &mut Vec<String>) -> Vec<Excerpt> {
        let file = &code.listing.file;
        if let Some(Err(why)) = self.graph.id(file).map(|id| self.graph.module(id)) {
            gaps.push(format!("{file}: its imports are unknown: {why}"));
        }
        let context = self.graph.definitions_in(file, code.lines(), self.depth);
        gaps.extend(context.unresolved.iter().filter(|_| !self.is_excerpt).map(|it| {
            let remedy = "map it with --alias, or exclude the file";
            format!("{}:{}: cannot resolve `{}`; {remedy}", it.file, it.line, it.specifier)
        }));
        let excerpts = context.definitions.iter().filter_map(|it| {
            let file = listings.get(&it.file).map_err(|why| gaps.push(why)).ok()?;
            Some(file.with_lines(it.first_line, it.last_line))
        });
        excerpts.collect()
    }
}

impl Task {
    pub fn alone(code: Excerpt) -> Self {
        Self { code, definitions: Vec::new() }
    }

    /// Definitions that do not fit go into further requests with the same code: none is left out.
    pub fn paged(code: &Excerpt, definitions: &[Excerpt], room: usize) -> Vec<Self> {
        let (mut tasks, mut task) = (Vec::new(), Self::alone(code.clone()));
        let mut exhibit = task.exhibit();
        for piece in definitions.iter().flat_map(|it| it.split(room * 2 / 5)) {
            if !exhibit.add_within(&piece, room) {
                tasks.push(std::mem::replace(&mut task, Self::alone(code.clone())));
                exhibit = Exhibit::of([code, &piece]);
            }
            task.definitions.push(piece);
        }
        tasks.push(task);
        tasks
    }

    pub fn exhibit(&self) -> Exhibit {
        Exhibit::of([&self.code].into_iter().chain(&self.definitions))
    }

    pub fn question(&self, exhibit: &Exhibit) -> String {
        let (file, (first, last)) = (quoted(&self.code.listing.file), self.code.lines());
        format!("{}Under review: {file}, lines {first} to {last}.", exhibit.render())
    }

    /// Smaller requests that cover the same ground, if those could avoid the fault. `instructions`
    /// is the size of the rest of the prompt, and `needs` finds the definitions for some code.
    pub fn smaller(
        &self,
        fault: &Fault,
        instructions: usize,
        needs: impl Fn(&Excerpt) -> Vec<Excerpt>,
    ) -> Option<Vec<Self>> {
        let size = self.exhibit().size();
        let room = match fault {
            Fault::CutOff if self.code.rows.len() >= FEWEST_TO_HALVE => {
                let halves = self.code.split(self.code.size() * 2 / 3).into_iter();
                let task = |code| Self { code, definitions: self.definitions.clone() };
                return Some(halves.map(task).collect());
            }
            Fault::TooLong | Fault::Truncated(_) => {
                fault.room(instructions).unwrap_or(size).min(size * 3 / 5).max(LEAST_ROOM)
            }
            _ => return None,
        };
        let share = if self.definitions.is_empty() { room } else { room / 2 };
        let tasks = self.code.split(share).into_iter().flat_map(|part| {
            // The other definitions are in other requests.
            let needed = needs(&part);
            let own = (self.definitions.iter())
                .flat_map(|own| needed.iter().filter_map(|needed| own.shared_with(needed)));
            Self::paged(&part, &own.collect::<Vec<_>>(), room)
        });
        Some(tasks.collect::<Vec<_>>()).filter(|tasks| tasks.len() > 1)
    }
}
