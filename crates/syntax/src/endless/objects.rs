//! Proofs for loops whose bound is a length or another property.

use incisor_model::Span;

use super::Fact;
use super::proof::{Code, Loop};
use super::step::{Step, Values};

impl Code<'_> {
    /// A counter that is negative and falls, against a length: it matters not what has that length.
    pub fn is_below_any_length(&self, test: Span, it: &Loop, values: &Values) -> bool {
        self.as_less(test).is_some_and(|(lesser, greater)| {
            let name = &self.text[lesser.range()];
            self.within(greater).any(|fact| *fact == (greater, Fact::Length))
                && values.get(name).is_some_and(|&value| value < 0.0)
                && self.steps(name, it, values).iter().all(|step| *step == Step::Down)
        })
    }

    /// The counter moves away from a property, and the loop runs nothing that could write to that.
    pub fn leaves_a_property_behind(&self, test: Span, it: &Loop, values: &Values) -> bool {
        let Some((lesser, greater)) = self.as_less(test) else { return false };
        let pushes_to_an_array = |call: Span| {
            self.within(call).any(|(span, fact)| {
                matches!(fact, Fact::Push(name) if *span == call && length_of(name, values).is_some())
            })
        };
        let is_inert = self.within(it.body).all(|(span, fact)| match fact {
            Fact::Call => pushes_to_an_array(*span),
            _ => *fact != Fact::Store,
        });
        let is_steady = |bound: Span| {
            let is_kept = |root: &String| {
                let is_changed = |(span, fact): &(Span, Fact)| {
                    matches!(fact, Fact::Change(name, _) if name == root) && !bound.contains(*span)
                };
                !self.within(it.body).any(is_changed)
            };
            // A write to any array may be one to this.
            !self.has(bound, &Fact::Length)
                && self.within(bound).any(|(span, fact)| {
                    matches!(fact, Fact::Path(root) if *span == bound && is_kept(root))
                })
        };
        let only_moves = |counter: Span, way: Step| {
            let name = &self.text[counter.range()];
            let steps = self.steps(name, it, values);
            values.contains_key(name) && !steps.is_empty() && steps.iter().all(|it| *it == way)
        };
        is_inert
            && ((is_steady(greater) && only_moves(lesser, Step::Down))
                || (is_steady(lesser) && only_moves(greater, Step::Up)))
    }

    /// As `for (; i <= a.length; i++) a[i] = 0`.
    pub fn grows_its_array(&self, test: Span, it: &Loop, values: &Values) -> bool {
        let Some((lesser, greater)) = self.as_less(test) else { return false };
        let index = &self.text[lesser.range()];
        let Some(array) = self.text[greater.range()].strip_suffix(".length") else { return false };
        let fill = Fact::Fill { start: it.start, array: array.into(), index: index.into() };
        let Some((write, _)) = self.within(it.body).find(|(_, fact)| *fact == fill) else {
            return false;
        };
        let after = |span: &Span| &self.text[span.end as usize..];
        // The value is worked out before it is stored.
        let stored = self.within(it.body).filter(|(span, _)| span.start == write.start);
        let stored = stored.map(|(span, _)| span.end).max().unwrap_or(write.end);
        let is_harmless = |(span, fact): &(Span, Fact)| match fact {
            Fact::Change(name, _) if name == array => after(span).starts_with('['),
            Fact::Change(name, _) if name == index => after(span).starts_with("++"),
            Fact::Call => span.end <= stored && span.start > write.start,
            _ => *fact != Fact::Store,
        };
        values.get(index).is_some_and(|&at| length_of(array, values) == Some(at))
            && self.changes(index, it) == [Step::Up]
            && !self.text[it.body.range()].contains("continue")
            && self.within(it.body).all(is_harmless)
    }
}

/// Only of a variable that was seen to be a built-in array.
fn length_of(name: &str, values: &Values) -> Option<f64> {
    values.get(&format!("{name}.length")).copied()
}
