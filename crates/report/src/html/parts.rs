//! The pieces that the page's sections are made of.

use incisor_model::{Gate, Outcome, Tallies};

use super::Caveat;
use crate::markup::{Markup, markup};

pub const NOT_MEASURED: &str = "not measured";

/// A class of the style sheet.
pub type Tone = &'static str;
pub const GOOD: Tone = "good";
pub const BAD: Tone = "bad";
pub const UNSURE: Tone = "unsure";
pub const ABSENT: Tone = "absent";

pub struct Topic {
    pub id: &'static str,
    pub title: &'static str,
}

pub struct Section {
    topic: Topic,
    tone: Tone,
    /// A few words, for its tile.
    gist: String,
    body: Markup,
}

impl Topic {
    pub fn with(
        self,
        tone: Tone,
        gist: impl Into<String>,
        body: impl IntoIterator<Item = Markup>,
    ) -> Section {
        Section { topic: self, tone, gist: gist.into(), body: body.into_iter().collect() }
    }

    pub fn absent(self, remedy: &str) -> Section {
        self.with(ABSENT, NOT_MEASURED, [not_measured(remedy)])
    }
}

impl Section {
    pub fn is_absent(&self) -> bool {
        self.tone == ABSENT
    }

    /// Dims good news, and says why.
    pub fn under(mut self, caveats: &[Caveat]) -> Self {
        for it in caveats {
            let mark = format!(" ({})", it.0.to_lowercase());
            if !self.gist.contains(&mark) {
                self.gist += &mark;
            }
            self.tone = if self.tone == GOOD { UNSURE } else { self.tone };
            self.body = markup!("{}{}", caveat(it), self.body);
        }
        self
    }

    pub fn tile(&self) -> Markup {
        let Topic { id, title } = self.topic;
        markup!(r##"<a href="#{}" class="{}">{} <b>{}</b></a>"##, id, self.tone, title, self.gist)
    }

    pub fn whole(&self) -> Markup {
        let Topic { id, title } = self.topic;
        let class = if self.is_absent() { "empty" } else { "" };
        markup!(
            "<section id=\"{}\" class=\"{}\"><h2>{}</h2>{}</section>\n",
            id,
            class,
            title,
            self.body
        )
    }
}

pub fn caveat((word, why): &Caveat) -> Markup {
    markup!(r#"<p class="caveat" role="note"><strong>{}:</strong> {}</p>"#, word, why)
}

pub fn not_measured(remedy: &str) -> Markup {
    markup!(r#"<p class="soft">This is {}. {}</p>"#, NOT_MEASURED, prose(remedy))
}

/// Text with code between backticks.
pub fn prose(text: &str) -> Markup {
    if text.matches('`').count() % 2 == 1 {
        return plain(text);
    }
    let part = |(at, text): (usize, &str)| match at % 2 {
        0 => markup!("{}", text),
        _ => markup!("<code>{}</code>", text),
    };
    text.split('`').enumerate().map(part).collect()
}

pub fn note(text: &str) -> Markup {
    markup!(r#"<p class="soft">{}</p>"#, text)
}

pub fn pill(tone: Tone, text: &str) -> Markup {
    markup!(r#"<span class="pill {}">{}</span>"#, tone, text)
}

pub fn judged(outcome: Outcome) -> (Tone, &'static str) {
    match outcome {
        Outcome::Pass => (GOOD, "passes"),
        Outcome::GateFailed => (BAD, "fails"),
        Outcome::NotMeasured | Outcome::BadInput => (UNSURE, NOT_MEASURED),
    }
}

pub fn verdict(gate: &Gate) -> Markup {
    let (tone, word) = judged(gate.outcome);
    markup!("<p>{} {}</p>", pill(tone, word), gate.reasons.join("; "))
}

/// The score as a bar and a figure, with a mark at `floor`.
pub fn meter(tallies: &Tallies, floor: Option<f64>) -> Markup {
    let Some(score) = tallies.score() else { return pill(ABSENT, NOT_MEASURED) };
    let tone = floor.map_or("", |floor| if score.reaches(floor) { GOOD } else { BAD });
    let mark = floor.map(|floor| markup!(r#"<u style="left:{}%"></u>"#, floor));
    markup!(
        r#"<span class="score"><span class="meter {0}"><i style="width:{1}%"></i>{2}</span>{1}%</span>"#,
        tone,
        score,
        mark.unwrap_or_default(),
    )
}

/// A title that starts with `#` heads a column of numbers. Nothing, if there are no rows.
pub fn table<const N: usize>(
    titles: [&str; N],
    rows: impl IntoIterator<Item = [Markup; N]>,
) -> Markup {
    let class = |title: &str| if title.starts_with('#') { "number" } else { "" };
    let head = |title: &str| {
        markup!(
            r#"<th scope="col" class="{}">{}</th>"#,
            class(title),
            title.trim_start_matches('#')
        )
    };
    let cell = |(cell, title): (Markup, &str)| {
        markup!(
            r#"<td class="{}" data-title="{}">{}</td>"#,
            class(title),
            title.trim_start_matches('#'),
            cell
        )
    };
    let row = |cells: [Markup; N]| {
        markup!("<tr>{}</tr>\n", cells.into_iter().zip(titles).map(cell).collect::<Markup>())
    };
    let rows: Markup = rows.into_iter().map(row).collect();
    if rows.0.is_empty() {
        return rows;
    }
    let heads: Markup = titles.into_iter().map(head).collect();
    markup!(
        r#"<div class="wide"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>"#,
        heads,
        rows
    )
}

/// Nothing, if the count is zero.
pub fn folded(title: &str, count: usize, body: Markup) -> Markup {
    match count {
        0 => Markup::default(),
        _ => markup!("<details><summary>{} ({})</summary>{}</details>", title, count, body),
    }
}

pub fn folded_list(title: &str, items: impl IntoIterator<Item = String>) -> Markup {
    let items: Vec<Markup> = items.into_iter().map(|item| markup!("<li>{}</li>", item)).collect();
    folded(title, items.len(), markup!("<ul>{}</ul>", items.into_iter().collect::<Markup>()))
}

pub fn plain(text: impl std::fmt::Display) -> Markup {
    markup!("{}", text)
}

pub fn code(text: &str) -> Markup {
    markup!("<code>{}</code>", text)
}
