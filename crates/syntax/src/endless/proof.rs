//! Reasons about a file's loops from the facts, in any language.

use std::collections::BTreeSet;

use incisor_model::Span;

use super::Fact;
use super::step::{Step, Values, by, keeps_zero, value_of};

const MOVES_AWAY: &str = "the loop's counter moves away from its bound";

pub(super) struct Code<'a> {
    pub text: &'a str,
    /// By where they start. Each comes before those that it holds.
    pub facts: Vec<(Span, Fact)>,
}

pub(super) struct Loop {
    pub start: u32,
    /// All that is repeated.
    pub body: Span,
    pub test: Option<Span>,
    pub is_tested_first: bool,
    pub function: Option<Span>,
}

impl<'a> Code<'a> {
    pub fn new(text: &'a str, mut facts: Vec<(Span, Fact)>) -> Self {
        facts.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        Self { text, facts }
    }

    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        self.facts.iter().filter_map(|&(body, ref fact)| match *fact {
            Fact::Loop { start, test, is_tested_first } => {
                let function = self.innermost(body, &Fact::Function);
                Some(Loop { start, body, test, is_tested_first, function })
            }
            _ => None,
        })
    }

    pub fn innermost(&self, inner: Span, wanted: &Fact) -> Option<Span> {
        let before = self.facts.partition_point(|(span, _)| span.start <= inner.start);
        let holds = |(span, fact): &&(Span, Fact)| fact == wanted && span.contains(inner);
        self.facts[..before].iter().rfind(holds).map(|(span, _)| *span)
    }

    /// Given that its test has held, with these `values`.
    pub fn cannot_end(&self, it: &Loop, values: &Values) -> Option<&'static str> {
        match it.test {
            _ if !self.is_closed(it) => None,
            None => Some("the loop has no way out"),
            Some(test) if self.is_below_any_length(test, it, values) => Some(MOVES_AWAY),
            Some(test) if self.leaves_a_property_behind(test, it, values) => Some(MOVES_AWAY),
            Some(test) if self.grows_its_array(test, it, values) => {
                Some("each lap makes the array longer, so the loop never gets to its end")
            }
            Some(test) => self.stays_true(test, it, values),
        }
    }

    /// Whether it counts towards a bound in fixed steps.
    pub fn is_bounded(&self, it: &Loop) -> bool {
        let only_moves = |side: Span, way: Step| {
            let name = &self.text[side.range()];
            let mut steps = self.within(it.body).filter_map(|(_, fact)| match fact {
                Fact::Change(changed, step) if changed == name => Some(step),
                _ => None,
            });
            steps.next() == Some(&way) && steps.all(|step| *step == way)
        };
        it.test.and_then(|test| self.as_less(test)).is_some_and(|(lesser, greater)| {
            only_moves(lesser, Step::Up) || only_moves(greater, Step::Down)
        })
    }

    /// The variables of its test and of their steps, and the arrays that it adds to.
    pub fn names(&self, it: &Loop) -> BTreeSet<String> {
        let name = |(_, fact): &(Span, Fact)| match fact {
            Fact::Read(name) | Fact::ReadInside(name) | Fact::Pass(name) => Some(name.clone()),
            _ => None,
        };
        let tested = it.test.into_iter().flat_map(|test| self.within(test)).filter_map(name);
        let mut names: BTreeSet<String> = tested.collect();
        let operands = self.within(it.body).filter_map(|(_, fact)| match fact {
            Fact::Change(name, Step::By(_, operand)) if names.contains(name) => Some(operand),
            _ => None,
        });
        let words: Vec<&str> = operands.flat_map(|it| it.split_whitespace()).collect();
        names.extend(self.within(it.body).filter_map(name).filter(|it| words.contains(&&**it)));
        names.extend(self.within(it.body).filter_map(|(_, fact)| match fact {
            Fact::Push(array) | Fact::Fill { array, .. } => Some(array.clone()),
            _ => None,
        }));
        names
    }

    pub fn within(&self, outer: Span) -> impl Iterator<Item = &(Span, Fact)> {
        let from = self.facts.partition_point(|(span, _)| span.start < outer.start);
        let near = self.facts[from..].iter().take_while(move |(span, _)| span.start <= outer.end);
        near.filter(move |(span, _)| outer.contains(*span))
    }

    pub fn has(&self, outer: Span, wanted: &Fact) -> bool {
        self.within(outer).any(|(_, fact)| fact == wanted)
    }

    pub fn as_less(&self, test: Span) -> Option<(Span, Span)> {
        self.within(test).find_map(|(span, fact)| match *fact {
            Fact::Less(lesser, greater) if *span == test => Some((lesser, greater)),
            _ => None,
        })
    }

    /// Whether only its test can end it.
    fn is_closed(&self, &Loop { body, function, .. }: &Loop) -> bool {
        let is_in = |span, fact| self.innermost(span, fact).is_some_and(|it| body.contains(it));
        let leaves = |&(span, ref fact): &(Span, Fact)| match fact {
            Fact::Break | Fact::Leave if is_in(span, &Fact::Dead) => false,
            Fact::Break | Fact::Leave if is_in(span, &Fact::Function) => false,
            Fact::Break => !is_in(span, &Fact::Breakable),
            _ => *fact == Fact::Leave,
        };
        let guard = self.innermost(body, &Fact::Guarded);
        guard.is_none_or(|guard| function.is_some_and(|it| !it.contains(guard)))
            && !self.within(body).any(leaves)
    }

    fn stays_true(&self, test: Span, it: &Loop, values: &Values) -> Option<&'static str> {
        let (mut way, mut looks_inside) = (None, false);
        for (_, fact) in self.within(test) {
            let name = match fact {
                Fact::Read(name) => name,
                Fact::ReadInside(name) if values.contains_key(name) => name,
                Fact::ReadInside(name) => {
                    looks_inside = true;
                    (!self.has(it.body, &Fact::Pass(name.clone()))).then_some(name)?
                }
                Fact::Less(..) | Fact::Differs(..) | Fact::Length | Fact::Path(_) => continue,
                _ => return None,
            };
            for step in self.steps(name, it, values) {
                way = Some(self.way_from_the_bound(name, test, values).filter(|it| *it == step)?);
            }
        }
        match way {
            Some(Step::Down) => Some(MOVES_AWAY),
            // A call can make a length grow under another name, and without end.
            _ if looks_inside && self.has(it.body, &Fact::Call) => None,
            Some(_) => Some(MOVES_AWAY),
            None => Some("nothing in the loop changes its condition"),
        }
    }

    /// Its changes, with the operands worked out that stay as they were seen.
    pub fn steps(&self, name: &str, it: &Loop, values: &Values) -> Vec<Step> {
        let steady =
            |name: &str| values.get(name).copied().filter(|_| self.changes(name, it).is_empty());
        let changes = self.changes(name, it);
        let resolve = |step: &Step| {
            let Step::By(operator, operand) = step else { return Some(step.clone()) };
            match values.get(name).zip(value_of(operand, &steady)) {
                Some((0.0, number)) if changes.len() == 1 && keeps_zero(operator, number) => None,
                Some((_, number)) => by(operator, number),
                None => Some(Step::Any),
            }
        };
        changes.iter().filter_map(resolve).collect()
    }

    /// What can happen to a name while the loop runs.
    pub fn changes(&self, name: &str, &Loop { body, function: own, .. }: &Loop) -> Vec<Step> {
        let (declared, has_calls) = (Fact::Declare(name.into()), self.has(body, &Fact::Call));
        let is_own = |span| self.innermost(span, &Fact::Function) == own;
        let is_local = self.facts.iter().any(|(span, fact)| *fact == declared && is_own(*span));
        let scope = own.filter(|_| is_local).unwrap_or(Span::new(0, self.text.len() as u32));
        let change = |(span, fact): &(Span, Fact)| match fact {
            Fact::Change(changed, step) if changed == name && body.contains(*span) => {
                Some(step.clone())
            }
            Fact::Change(changed, _) if changed == name && has_calls && !is_own(*span) => {
                Some(Step::Any)
            }
            _ => None,
        };
        // What is not the function's own could be changed from any file.
        let foreign = (has_calls && !is_local).then_some(Step::Any);
        self.within(scope).filter_map(change).chain(foreign).collect()
    }

    fn way_from_the_bound(&self, name: &str, test: Span, values: &Values) -> Option<Step> {
        let reads = |(_, fact): &&(Span, Fact)| matches!(fact, Fact::Read(it) | Fact::ReadInside(it) if it == name);
        let is_read_once = self.within(test).filter(reads).count() == 1;
        let is_name = |side: Span| is_read_once && self.text[side.range()] == *name;
        let value = |side: Span| value_of(&self.text[side.range()], &|it| values.get(it).copied());
        let (lesser, greater) = self.within(test).find_map(|(span, fact)| match *fact {
            _ if *span != test => None,
            Fact::Less(lesser, greater) => Some((lesser, greater)),
            Fact::Differs(one, other) if value(one)? < value(other)? => Some((one, other)),
            Fact::Differs(one, other) if value(one)? > value(other)? => Some((other, one)),
            _ => None,
        })?;
        is_name(lesser).then_some(Step::Down).or(is_name(greater).then_some(Step::Up))
    }
}
