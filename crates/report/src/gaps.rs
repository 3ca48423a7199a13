//! Gaps: the unnoticed mutants that are one finding, ranked by how much they matter.

mod fold;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashSet;

use incisor_model::{Error, Kind, MutantResult, Report, Result, Status, among, counted};
use incisor_syntax::Role;
use serde::Serialize;

use fold::{Member, fold};

const PREFIX: &str = "gap-";
/// These take away all that other mutants only alter.
const REMOVALS: &str = "ArrayDeclaration BlockStatement CallExpression FunctionBody ObjectLiteral";
/// These spoil one value, which often does no harm.
const DETAILS: &str = "Argument NumberLiteral OptionalChaining StringLiteral";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Rank {
    Security,
    Declared,
    Logic,
    Setup,
    /// Single arguments and literals.
    Detail,
    Wording,
}

pub struct Gap<'a> {
    pub id: String,
    pub path: &'a str,
    pub rank: Rank,
    /// First the one that stands for all, and then the others in source order.
    pub mutants: Vec<&'a MutantResult>,
}

/// The gaps that nobody has accepted, the gravest first.
#[derive(Default)]
pub struct Gaps<'a>(pub Vec<Gap<'a>>);

impl<'a> Gaps<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut gaps = Vec::new();
        for (id, path, mut members) in named(report) {
            members.retain(|it| it.mutant.accepted.is_none());
            gaps.extend(Gap::new(id, path, members));
        }
        // Code that tests run comes first, as it looks tested. A defence is no safer for being unreached.
        let can_wait = |it: &Gap<'_>| it.rank != Rank::Security && is_unreached(it.lead());
        gaps.sort_by_key(|it| (it.rank, can_wait(it), Reverse(it.mutants.len())));
        Self(gaps)
    }

    /// Those that a view lists, and the wording that it sums up in a line, unless that is all there is.
    pub fn split(&self) -> (&[Gap<'a>], &[Gap<'a>]) {
        match self.0.partition_point(|it| it.rank < Rank::Wording) {
            0 => (&self.0, &[]),
            graver => self.0.split_at(graver),
        }
    }

    /// Such as `3 gaps, from 12 unnoticed mutants`.
    pub fn count(&self) -> String {
        let mutants = counted(mutants_in(&self.0), "unnoticed mutant");
        format!("{}, from {mutants}", counted(self.0.len() as u64, "gap"))
    }

    /// What stands for the gaps that are not listed.
    pub fn wording(&self) -> Option<String> {
        let (_, rest) = self.split();
        let (gaps, mutants) =
            (counted(rest.len() as u64, "gap"), counted(mutants_in(rest), "mutant"));
        (!rest.is_empty())
            .then(|| format!("{gaps} in message text, class names and plain data ({mutants})"))
    }
}

impl<'a> Gap<'a> {
    fn new(id: String, path: &'a str, mut members: Vec<Member<'a>>) -> Option<Self> {
        let order = |it: &Member<'_>| {
            let is_removal = among(REMOVALS, &it.mutant.mutator_name);
            // A call at the top of a file stands for the functions within it.
            let rank = if rank(it) == Rank::Setup { Rank::Logic } else { rank(it) };
            (rank, is_unreached(it.mutant), !is_removal, it.mutant.explanation().is_none())
        };
        let (at, _) = members.iter().enumerate().min_by_key(|(_, it)| order(it))?;
        members[..=at].rotate_right(1);
        let rank = members.iter().map(rank).min()?;
        Some(Self { id, path, rank, mutants: members.iter().map(|it| it.mutant).collect() })
    }

    pub fn lead(&self) -> &'a MutantResult {
        self.mutants[0]
    }

    /// What to call it in a command. A gap of one mutant goes by the id of that.
    pub fn name(&self) -> &str {
        if self.mutants.len() == 1 { &self.lead().id } else { &self.id }
    }

    /// Such as `5 mutants in Cart.total`, if it has several.
    pub fn size(&self) -> Option<String> {
        let item = self.mutants.iter().map(|it| &it.item).min_by_key(|it| it.len())?;
        let place = if item.is_empty() { String::new() } else { format!(" in {item}") };
        (self.mutants.len() > 1).then(|| format!("{} mutants{place}", self.mutants.len()))
    }

    /// One mutant for each guarantee that is broken.
    pub fn guarantees(&self) -> impl Iterator<Item = &'a MutantResult> {
        let mut seen = HashSet::new();
        let all = self.mutants.iter().copied();
        all.filter(move |it| it.description.as_ref().is_some_and(|it| seen.insert(it)))
    }
}

fn mutants_in(gaps: &[Gap<'_>]) -> u64 {
    gaps.iter().map(|it| it.mutants.len() as u64).sum()
}

fn rank(member: &Member<'_>) -> Rank {
    let is_detail = among(DETAILS, &member.mutant.mutator_name) && !is_unreached(member.mutant);
    match (member.mutant.kind, member.role) {
        (Kind::Security, _) => Rank::Security,
        (Kind::Declared, _) => Rank::Declared,
        (Kind::Standard, Role::Wording) => Rank::Wording,
        (Kind::Standard, _) if is_detail => Rank::Detail,
        (Kind::Standard, Role::Logic) => Rank::Logic,
        (Kind::Standard, Role::Setup) => Rank::Setup,
    }
}

fn is_unreached(mutant: &MutantResult) -> bool {
    mutant.status == Status::NoCoverage
}

/// Every gap with its id and path. It is named after its first mutant, whose id outlives edits elsewhere.
fn named(report: &Report) -> Vec<(String, &str, Vec<Member<'_>>)> {
    let (mut all, mut taken) = (Vec::new(), HashSet::new());
    for (path, file) in &report.files {
        for members in fold(path, file) {
            let first = &members[0].mutant.id;
            // Another tool may leave ids out, or count anew in each file.
            let suffix =
                if taken.insert(first) { String::new() } else { format!("-{}", all.len()) };
            all.push((format!("{PREFIX}{first}{suffix}"), path.as_str(), members));
        }
    }
    all
}

/// Gives each unnoticed mutant its `gap`, and takes it from the others.
pub fn mark_gaps(report: &mut Report) {
    let places = |(id, path, members): (String, &str, Vec<Member<'_>>)| {
        (id, path.to_owned(), Vec::from_iter(members.iter().map(|it| it.position)))
    };
    let gaps: Vec<_> = named(report).into_iter().map(places).collect();
    report.files.values_mut().flat_map(|it| &mut it.mutants).for_each(|it| it.gap = None);
    for (id, path, positions) in gaps {
        let Some(file) = report.files.get_mut(&path) else { continue };
        positions.into_iter().for_each(|at| file.mutants[at].gap = Some(id.clone()));
    }
}

/// If `name` is of the form of a gap's id: the id of the gap's first mutant, or the start of it.
pub fn first_of_gap(name: &str) -> Option<&str> {
    name.get(..PREFIX.len())
        .filter(|it| it.eq_ignore_ascii_case(PREFIX))
        .map(|it| &name[it.len()..])
}

/// The one gap whose id starts with `name`, with its accepted mutants too. `None` if a mutant is meant.
pub fn find_gap<'a>(report: &'a Report, name: &str) -> Result<Option<Gap<'a>>> {
    if first_of_gap(name).is_none() || report.mutants().any(|(_, it)| it.id == name) {
        return Ok(None);
    }
    let (mut found, wanted) = (named(report), name.to_lowercase());
    let is_exact = found.iter().any(|(id, ..)| id == name);
    found.retain(
        |(id, ..)| if is_exact { id == name } else { id.to_lowercase().starts_with(&wanted) },
    );
    match (found.pop(), found.len()) {
        (Some((id, path, members)), 0) => Ok(Gap::new(id, path, members)),
        (Some(_), others) => Err(Error::input(
            format!("`{name}` starts the ids of {} gaps", others + 1),
            "Give more of the id.",
        )),
        (None, _) => Err(Error::input(
            format!("the report has no gap `{name}`"),
            "Copy an id from `incisor show`, which lists today's gaps.",
        )),
    }
}
