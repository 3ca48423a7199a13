//! Builds instrumented text by wrapping nested spans of the original, which is never reprinted.

use std::cmp::Reverse;

use incisor_model::Span;

pub struct Layer {
    pub span: Span,
    pub before: String,
    pub after: String,
    /// Whether the span's own text is left out. No other layer may lie inside such a one.
    pub replaces: bool,
}

/// Spans must nest or be apart. Of two layers with one span, the earlier is the outer.
pub fn assemble(text: &str, mut layers: Vec<Layer>) -> String {
    layers.sort_by_key(|layer| (layer.span.start, Reverse(layer.span.end)));
    let mut output = Output { text, copied: 0, built: String::with_capacity(text.len() * 2) };
    let mut open: Vec<&Layer> = Vec::new();
    for layer in &layers {
        while let Some(done) = open.pop_if(|outer| outer.span.end <= layer.span.start) {
            output.insert(done.span.end, &done.after);
        }
        output.insert(layer.span.start, &layer.before);
        if layer.replaces {
            output.copied = layer.span.end as usize;
        }
        open.push(layer);
    }
    for done in open.iter().rev() {
        output.insert(done.span.end, &done.after);
    }
    output.built + &text[output.copied..]
}

/// Whether two spans overlap without one holding the other, so that they cannot both be layers.
pub fn cross(one: Span, other: Span) -> bool {
    one.start < other.end && other.start < one.end && !one.contains(other) && !other.contains(one)
}

struct Output<'a> {
    text: &'a str,
    copied: usize,
    built: String,
}

impl Output<'_> {
    fn insert(&mut self, at: u32, addition: &str) {
        self.built.push_str(&self.text[self.copied..at as usize]);
        self.built.push_str(addition);
        self.copied = at as usize;
    }
}
