//! Proves from the text that a loop cannot end once a mutant in it has run, other than by an
//! exception from what it calls. In doubt there is no proof.

mod js;
mod python;

use incisor_model::{Mutation, Span, among};

use crate::{Language, nesting};

/// They leave the value that they are called on as it is.
const HARMLESS_METHODS: &str = "at charAt charCodeAt codePointAt endsWith endswith find get \
    includes indexOf slice startsWith startswith substr substring";

/// What the code at some place does, as far as that bears on a loop.
#[derive(PartialEq)]
enum Fact {
    Function,
    /// An exception from here may be caught.
    Guarded,
    /// A branch that is never taken.
    Dead,
    /// It is at all that is repeated. A loop without a test never fails it.
    Loop {
        test: Option<Span>,
        is_tested_first: bool,
    },
    /// A `break` in here leaves only this.
    Breakable,
    Break,
    /// Any other way out of a loop, or a pause in which other code runs.
    Leave,
    Call,
    /// The name belongs to the function around it.
    Declare(String),
    Change(String, Step),
    /// Code that cannot be seen gets hold of the name's value.
    Pass(String),
    /// A number or a comparison is made from the name.
    Read(String),
    /// As for a length, which can change while the name stays.
    ReadInside(String),
    /// A comparison, with its lesser and its greater side.
    Less(Span, Span),
    /// An expression whose value may differ for reasons that are not followed.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Up,
    Down,
    Any,
}

/// Says why, for users.
pub fn endless_loop(path: &str, text: &str, mutation: &Mutation) -> Option<&'static str> {
    let text = &mutation.span.splice(text, &mutation.replacement);
    let start = mutation.span.start;
    let edit = Span::new(start, start + mutation.replacement.len() as u32);
    let facts = nesting::with_room_for(text, || match Language::of(path) {
        Some(Language::JavaScript | Language::TypeScript) => js::facts(path, text),
        Some(Language::Python) => python::facts(text),
        _ => Ok(Vec::new()),
    });
    let code = Code { text, facts: facts.ok()? };
    let function = code.innermost(edit, &Fact::Function);
    let mut around = code.facts.iter().filter(|(span, _)| span.contains(edit));
    around.find_map(|(span, fact)| match *fact {
        Fact::Loop { test, is_tested_first } if code.is_closed(*span, function) => match test {
            None => Some("the loop has no way out"),
            // Only from the body or the step does it follow that the test has held once.
            Some(test) if is_tested_first && (edit.start > test.end || edit.end < test.start) => {
                code.stays_true(test, *span, function)
            }
            Some(_) => None,
        },
        _ => None,
    })
}

struct Code<'a> {
    text: &'a str,
    /// Each comes before those that it holds.
    facts: Vec<(Span, Fact)>,
}

impl Code<'_> {
    fn within(&self, outer: Span) -> impl Iterator<Item = &(Span, Fact)> {
        self.facts.iter().filter(move |(span, _)| outer.contains(*span))
    }

    fn innermost(&self, inner: Span, wanted: &Fact) -> Option<Span> {
        let holds = |(span, fact): &&(Span, Fact)| fact == wanted && span.contains(inner);
        self.facts.iter().rfind(holds).map(|(span, _)| *span)
    }

    /// Whether it is a loop of that function which only its test can end.
    fn is_closed(&self, body: Span, function: Option<Span>) -> bool {
        let is_in = |span, fact| self.innermost(span, fact).is_some_and(|it| body.contains(it));
        let leaves = |&(span, ref fact): &(Span, Fact)| match fact {
            Fact::Break | Fact::Leave if is_in(span, &Fact::Dead) => false,
            Fact::Break | Fact::Leave if is_in(span, &Fact::Function) => false,
            Fact::Break => !is_in(span, &Fact::Breakable),
            _ => *fact == Fact::Leave,
        };
        let guard = self.innermost(body, &Fact::Guarded);
        self.innermost(body, &Fact::Function) == function
            && guard.is_none_or(|guard| function.is_some_and(|it| !it.contains(guard)))
            && !self.within(body).any(leaves)
    }

    fn stays_true(&self, test: Span, body: Span, function: Option<Span>) -> Option<&'static str> {
        let has_calls = self.within(body).any(|(_, fact)| *fact == Fact::Call);
        let (mut moves_away, mut looks_inside) = (false, false);
        for (_, fact) in self.within(test) {
            let name = match fact {
                Fact::Read(name) => name,
                Fact::ReadInside(name) => {
                    looks_inside = true;
                    let passed = Fact::Pass(name.clone());
                    self.within(body).all(|(_, fact)| *fact != passed).then_some(name)?
                }
                Fact::Less(..) => continue,
                _ => return None,
            };
            for step in self.changes(name, body, function, has_calls) {
                moves_away = true;
                (self.way_from_the_bound(name, test) == Some(step)).then_some(())?;
            }
        }
        match moves_away {
            true => Some("the loop's counter moves away from its bound"),
            false if looks_inside && has_calls => None,
            false => Some("nothing in the loop changes its condition"),
        }
    }

    /// What can happen to a name while the loop runs.
    fn changes(&self, name: &str, body: Span, own: Option<Span>, has_calls: bool) -> Vec<Step> {
        let declared = Fact::Declare(name.into());
        let is_own = |span| self.innermost(span, &Fact::Function) == own;
        let is_local = self.facts.iter().any(|(span, fact)| *fact == declared && is_own(*span));
        let scope = own.filter(|_| is_local).unwrap_or(Span::new(0, self.text.len() as u32));
        let change = |(span, fact): &(Span, Fact)| match fact {
            Fact::Change(changed, step) if changed == name && body.contains(*span) => Some(*step),
            Fact::Change(changed, _) if changed == name && has_calls && !is_own(*span) => {
                Some(Step::Any)
            }
            _ => None,
        };
        // What is not the function's own could be changed from any file.
        let foreign = (has_calls && !is_local).then_some(Step::Any);
        self.within(scope).filter_map(change).chain(foreign).collect()
    }

    fn way_from_the_bound(&self, name: &str, test: Span) -> Option<Step> {
        let read = Fact::Read(name.into());
        let is_read_once = self.within(test).filter(|(_, fact)| *fact == read).count() == 1;
        let is_name = |side: &Span| is_read_once && self.text[side.range()] == *name;
        self.within(test).find_map(|(span, fact)| match fact {
            Fact::Less(lesser, _) if *span == test && is_name(lesser) => Some(Step::Down),
            Fact::Less(_, greater) if *span == test && is_name(greater) => Some(Step::Up),
            _ => None,
        })
    }
}

fn is_harmless(method: &str) -> bool {
    among(HARMLESS_METHODS, method)
}

/// What `operator` does to a number, given the text of its other operand. `None` for nothing.
fn step_of(operator: &str, operand: &str) -> Option<Step> {
    match (operator.trim_end_matches('='), operand.parse::<u64>()) {
        ("+" | "-", Ok(0)) | ("*" | "/", Ok(1)) => None,
        ("+", Ok(_)) => Some(Step::Up),
        ("-", Ok(_)) => Some(Step::Down),
        _ => Some(Step::Any),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mutant's text is between `«` and `»`.
    fn is_endless(path: &str, marked: &str) -> bool {
        let (before, rest) = marked.split_once('«').unwrap();
        let (replacement, after) = rest.split_once('»').unwrap();
        let (at, text) = (before.len() as u32, format!("{before}?{after}"));
        crate::code_blocks(path, &format!("{before}{replacement}{after}")).unwrap();
        let (span, replacement) = (Span::new(at, at + 1), replacement.into());
        let mutation = Mutation { span, replacement, operator: "", item: "".into(), ignored: None };
        endless_loop(path, &text, &mutation).is_some()
    }

    fn js(body: &str) -> bool {
        is_endless("a.ts", &format!("let far = 0; async function f(n, s, a) {{ {body} }}"))
    }

    fn python(body: &str) -> bool {
        is_endless("a.py", &format!("def f(i, n, s):\n    {}\n", body.replace('\n', "\n    ")))
    }

    #[test]
    fn javascript_loops_that_cannot_end() {
        for body in [
            "do { g(); } while («true»);",
            "while (true) { if («false») break; g(() => { return; }); }",
            "for (;;) { «g()»; switch (n) { case 1: break; } for (const x of a) break; }",
            "for (let i = 0; i < s.length; «i--») a.push(s.charCodeAt(i));",
            "for (let i = n; 0 <= i; «i += 4») g(i);",
            "while (n > 0 && s) «{}»",
            "while (n < far) { «n *= 1»; }",
        ] {
            assert!(js(body), "{body}");
        }
    }

    #[test]
    fn javascript_loops_that_may_end() {
        for body in [
            "while («true») { if (g()) break; }",
            "while («true») { if (g()) return; }",
            "outer: for (const x of a) while («true») for (;;) continue outer;",
            "while («true») await g();",
            "try { while («true») g(); } catch {}",
            "while (true) g(() => «1»);",
            "«g()»; while (true);",
            "for (let i = «1»; i < n; i--);",
            "for (let i = 0; i «>» n; i++);",
            "do «{}» while (n > 0);",
            "for (let i = 0; i < n; «i--») i += 2;",
            "for (let i = 0; i < n; «i--») [n] = a;",
            "for (let i = 0; i < n; «i--») (n as any) -= 2;",
            "for (let i = 0; i < i + n; «i--»);",
            "for (let i = 0; i < n; «i -= s»);",
            "for (let i = 0; i < a.length; «i--») a.pop();",
            "for (let i = 0; i < a.length; «i--») g(a);",
            "for (let i = 0; i < a.length; «i--») a.length = 0;",
            "while (a.length) «g()»;",
            "while (g()) «{}»",
            "while (this.at < n) «g()»;",
            "while (far < n) «g()»;",
            "const next = () => n--; while (n > 0) «next()»;",
        ] {
            assert!(!js(body), "{body}");
        }
    }

    #[test]
    fn python_loops_that_cannot_end() {
        for body in [
            "while «True»:\n    g()",
            "while True:\n    if «False»:\n        return\n    for x in s:\n        break",
            "while i < len(s):\n    g(s[i])\n    «i -= 1»",
            "while i < n:\n    g(i)\n    «pass»",
        ] {
            assert!(python(body), "{body}");
        }
    }

    #[test]
    fn python_loops_that_may_end() {
        for body in [
            "while «True»:\n    yield 1",
            "while «True»:\n    assert g()",
            "while «True»:\n    for x in s:\n        pass\n    else:\n        break",
            "with g():\n    while «True»:\n        g()",
            "while i < n:\n    pass\nelse:\n    «pass»",
            "while s:\n    «s.pop()»",
            "while s:\n    «del s[0]»",
            "while s:\n    «g()»",
            "while i < n:\n    «i -= 1»\n    for n in s:\n        pass",
            "global k\nk = 0\nwhile k < n:\n    «g()»",
        ] {
            assert!(!python(body), "{body}");
        }
    }
}
