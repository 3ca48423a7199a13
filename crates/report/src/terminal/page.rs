//! Styles, escaping, and the pieces that every terminal view shares.

use anstyle::{AnsiColor, Style};
use incisor_model::{Gate, MutantResult, Outcome, Position, Report};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// Spells out whatever could move the cursor, restyle the terminal or reorder the line.
pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match character {
            '\t' => out.push_str("  "),
            '\u{feff}' if out.is_empty() => {}
            _ if reorders || character.is_control() => out.extend(character.escape_default()),
            _ => out.push(character),
        }
    }
    out
}

/// For a program's output: keeps the line breaks, drops the colours, escapes the rest.
pub fn escape_lines(text: &str) -> String {
    let plain = anstream::adapter::strip_str(text).to_string();
    plain.trim_end().lines().map(escape).collect::<Vec<_>>().join("\n")
}

/// Escaped, and cut to `width` characters.
pub fn clip(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        Some((end, _)) => escape(&text[..end]) + "…",
        None => escape(text),
    }
}

/// Any text as one short line.
pub fn one_line(text: &str, width: usize) -> String {
    clip(&text.split_whitespace().take(width).collect::<Vec<_>>().join(" "), width)
}

pub fn place(path: &str, mutant: &MutantResult) -> String {
    let Position { line, column } = mutant.location.start;
    format!("{}:{line}:{column}", escape(path))
}

#[derive(Default)]
pub struct Page(pub String);

impl Page {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.0.extend([text.as_ref(), "\n"]);
    }

    pub fn blank(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn heading(&mut self, text: &str) {
        self.blank();
        self.line(format!("{BOLD}{text}{BOLD:#}"));
    }

    /// An indented table. Its cells are plain text.
    pub fn columns(&mut self, titles: &[&str], rows: Vec<Vec<String>>) {
        let titles = titles.iter().map(|it| it.to_string()).collect();
        let plain = |row: Vec<String>| row.iter().map(|it| one_line(it, 300)).collect();
        let rows: Vec<Vec<String>> = [titles].into_iter().chain(rows).map(plain).collect();
        let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
        for (at, row) in rows.iter().enumerate() {
            let cells = row.iter().zip(&widths).map(|(it, width)| format!("  {it:width$}"));
            let style = if at == 0 { DIM } else { Style::new() };
            self.line(format!("{style}{}{style:#}", cells.collect::<String>().trim_end()));
        }
    }

    pub fn quote(&mut self, output: &str) {
        escape_lines(output).lines().for_each(|line| self.line(format!("  {line}").trim_end()));
    }

    /// What a security or declared mutant breaks, and the further files that it edits.
    pub fn guarantee(&mut self, mutant: &MutantResult) {
        let parts: Vec<&str> =
            [&mutant.class, &mutant.description].into_iter().filter_map(Option::as_deref).collect();
        if !parts.is_empty() {
            self.line(format!("    {}", escape(&parts.join(": "))));
        }
        for edit in &mutant.other_edits {
            self.line(format!("    {DIM}It also edits {}{DIM:#}", escape(&edit.path)));
        }
    }

    pub fn invalid_mutants(&mut self, report: &Report) {
        let invalid: Vec<_> = report.mutants().filter(|(_, mutant)| mutant.invalid).collect();
        if !invalid.is_empty() {
            self.heading(&format!("Invalid, as they no longer fit the code ({})", invalid.len()));
        }
        for (_, mutant) in invalid {
            let reason = escape_lines(mutant.status_reason.as_deref().unwrap_or_default());
            self.line(format!(
                "  {BOLD}{}{BOLD:#}: {}",
                escape(&mutant.id),
                reason.replace('\n', "\n      ")
            ));
        }
    }

    pub fn unmeasured_files(&mut self, report: &Report, limit: usize) {
        let files = &report.incisor.unmeasured;
        if !files.is_empty() {
            self.heading(&format!("Files not measured ({})", files.len()));
        }
        for file in files.iter().take(limit) {
            self.line(format!("  {}  {}", escape(&file.path), one_line(&file.reason, 300)));
        }
        self.left_over(files.len(), limit);
    }

    /// Ends a list that was cut at `limit`.
    pub fn left_over(&mut self, length: usize, limit: usize) {
        if let more @ 1.. = length.saturating_sub(limit) {
            self.line(format!("  … and {more} more, in the report or with --all"));
        }
    }

    pub fn verdict(&mut self, gate: &Gate) {
        let (word, style) = match gate.outcome {
            Outcome::Pass => ("PASSED", GREEN.bold()),
            Outcome::GateFailed => ("FAILED", RED.bold()),
            Outcome::BadInput | Outcome::NotMeasured => ("NOT MEASURED", YELLOW.bold()),
        };
        self.line(format!("{style}{word}{style:#}: {}", escape(&gate.reasons.join("; "))));
    }
}
