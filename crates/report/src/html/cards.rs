//! A card for a mutant or a gap: its place, its edit, why it went unnoticed, and what to run.

use incisor_model::{MutantResult, Report, counted};

use super::Results;
use super::parts::*;
use super::viewer::{Links, fragment};
use crate::commands;
use crate::gaps::Gap;
use crate::markup::{Markup, markup};
use crate::sources::{Sources, cut};
use crate::terminal::one_line;
use crate::test_names::TestNames;

/// How many of a list get a card, and how many mutants of a gap get a line.
const LISTED: usize = 500;
const MEMBERS: usize = 50;
/// Characters of an edit on a card, and in a line.
const EDIT_LENGTH: usize = 400;
const SNIPPET_LENGTH: usize = 60;

pub struct Cards<'a> {
    links: Links<'a>,
    sources: Sources<'a>,
    tests: TestNames<'a>,
    /// Commands know only the ids of our own reports.
    is_ours: bool,
}

impl<'a> Cards<'a> {
    pub fn new(results: &'a Results, report: &'a Report) -> Self {
        Self {
            links: Links::new(results),
            sources: Sources::new(report),
            tests: TestNames::new(report),
            is_ours: report.incisor.format_version > 0,
        }
    }

    pub fn of_mutants(&self, all: &[(&str, &MutantResult)]) -> Markup {
        let card = |&(path, it): &(&str, &MutantResult)| {
            let accepted = it.accepted.iter().map(|reason| format!("Accepted: {reason}"));
            let equivalent = it.equivalent.as_ref().and(it.status_reason.clone());
            let remarks = it.description.iter().cloned().chain(accepted).chain(equivalent);
            markup!(
                "<article><div class=\"place\">{} <code class=\"soft id\">{}</code></div>{}{}</article>\n",
                self.place(path, it),
                it.id,
                remarks.map(|it| markup!("<p>{}</p>", prose(&it))).collect::<Markup>(),
                self.evidence(path, it),
            )
        };
        all.iter().take(LISTED).map(card).chain(unlisted(all.len(), LISTED)).collect()
    }

    pub fn of_gap(&self, gap: &Gap<'_>) -> Markup {
        let (path, lead) = (gap.path, gap.lead());
        let guarantees = gap.guarantees().take(MEMBERS).flat_map(|it| &it.description);
        let accept = lead.can_be_accepted().then(|| commands::accept(gap.name()));
        let commands =
            [commands::try_again(lead)].into_iter().chain(accept).filter(|_| self.is_ours);
        let to_copy =
            |it| markup!(r#"<button type="button" class="copy"><code>{}</code></button>"#, it);
        markup!(
            "<article id=\"{}\" data-file=\"{}\" tabindex=\"-1\"><div class=\"place\">{} <a class=\"id\" href=\"#{}\"><code>{}</code></a></div>{}{}{}<div class=\"commands\">{}</div></article>\n",
            gap.id,
            path,
            self.place(path, lead),
            fragment(&gap.id),
            gap.name(),
            guarantees.map(|it| markup!("<p>{}</p>", prose(it))).collect::<Markup>(),
            self.evidence(path, lead),
            self.members(gap),
            commands.map(to_copy).collect::<Markup>(),
        )
    }

    fn place(&self, path: &str, mutant: &MutantResult) -> Markup {
        let class = mutant.class.as_deref().map(|class| pill(BAD, class));
        let item =
            if mutant.item.is_empty() { String::new() } else { format!(" in {}", mutant.item) };
        markup!(
            r#"{} {} <span class="soft">{}{}</span>"#,
            self.links.to_mutant(path, mutant),
            class.unwrap_or_default(),
            mutant.mutator_name,
            item,
        )
    }

    fn evidence(&self, path: &str, mutant: &MutantResult) -> Markup {
        let why = mutant.explanation().map(|it| markup!(r#"<p class="why">{}</p>"#, prose(&it)));
        let account = self.tests.account(mutant, str::to_owned);
        let account = mutant.status.is_undetected().then(|| note(&account));
        [self.diff(path, mutant), why, account].into_iter().flatten().collect()
    }

    fn diff(&self, path: &str, mutant: &MutantResult) -> Option<Markup> {
        let Some(it) = self.sources.excerpt(path, mutant) else {
            let text = cut(&mutant.replacement, EDIT_LENGTH);
            return (!text.is_empty()).then(|| markup!("<pre><ins>{}</ins></pre>", text));
        };
        let side = |edit| {
            markup!("{}<mark>{}</mark>{}", it.lead, cut(&it.dedented(edit), EDIT_LENGTH), it.trail)
        };
        Some(markup!(
            "<pre><del>{}</del><ins>{}</ins></pre>",
            side(it.original),
            side(&mutant.replacement)
        ))
    }

    fn members(&self, gap: &Gap<'_>) -> Markup {
        if gap.mutants.len() == 1 {
            return Markup::default();
        }
        let row = |it: &&MutantResult| {
            let original = self.sources.excerpt(gap.path, it).map_or("…", |it| it.original);
            let snippet = |text: &str| match text.trim() {
                "" => plain("nothing"),
                text => code(&one_line(text, SNIPPET_LENGTH)),
            };
            markup!(
                r#"<li>{} {} → {} <code class="soft">{}</code>{}</li>"#,
                self.links.to_mutant_as(&format!("line {}", it.location.start.line), gap.path, it),
                snippet(original),
                snippet(&it.replacement),
                it.id,
                it.explanation().map(|it| markup!("<br>{}", prose(&it))).unwrap_or_default(),
            )
        };
        markup!(
            "<details><summary>{}</summary><ul>{}</ul>{}</details>",
            counted(gap.mutants.len() as u64, "mutant"),
            gap.mutants.iter().take(MEMBERS).map(row).collect::<Markup>(),
            unlisted(gap.mutants.len(), MEMBERS).unwrap_or_default(),
        )
    }
}

pub fn unlisted(all: usize, listed: usize) -> Option<Markup> {
    let more = all.checked_sub(listed).filter(|&it| it > 0)?;
    Some(note(&format!("{more} more are in the source view.")))
}
