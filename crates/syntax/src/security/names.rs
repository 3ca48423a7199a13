//! Tells guards and sanitisers by their names, or by the user's word.

use super::concern::{Concern, Words};
use super::vocabulary::{
    AUTHORISATION, BAD_NEWS, CHECKS, CHECKS_ALONE, CONTAINMENT, INNOCENT, INPUT, NOT_SANITISING,
    PATHS, QUESTIONS, SANITISERS, SIGNATURE, WITHHOLDS,
};
use crate::common::tree::{Node, Shape};

impl<'a> Node<'a> {
    /// The words of its label.
    pub fn words(self) -> Words {
        Words::of(self.label())
    }

    /// How a sentence refers to a function, or to a use of one.
    pub fn title(self) -> String {
        let is_chained =
            self.receiver().is_some_and(|it| !it.is(Shape::Name) && !it.is(Shape::Member));
        if self.is(Shape::Function) || is_chained {
            self.label().to_owned()
        } else if matches!(self.label(), "" | "default") {
            self.verb().to_owned()
        } else {
            self.path()
        }
    }

    fn is_among(self, names: &[String]) -> bool {
        names.iter().any(|name| {
            let own = if self.is(Shape::Function) {
                format!("{}.{}", self.item(), self.name())
            } else {
                self.path()
            };
            let own = own.replace("::", ".");
            own.strip_suffix(name.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        })
    }

    /// What this function, or the one that this node calls or names, protects.
    pub fn guard(self) -> Option<&'static Concern> {
        let words = self.words();
        if self.is_among(&self.tree.options.guards) {
            return Some(words.hinted().unwrap_or(&AUTHORISATION));
        }
        if words.are(CHECKS_ALONE) {
            let named =
                Words::of(&self.path()).and(&words).hinted().filter(|it| it.cwe != INPUT.cwe);
            return Some(named.unwrap_or(if words.are("verify") {
                &SIGNATURE
            } else {
                &AUTHORISATION
            }));
        }
        if (words.starts_with(CHECKS) || words.starts_with(QUESTIONS))
            && CONTAINMENT.iter().all(|it| words.has(it))
        {
            return Some(&PATHS);
        }
        let concern = if words.starts_with(CHECKS)
            || words.starts_with(CHECKS_ALONE)
            || words.ends_with("required, guard, guards, only, check")
        {
            // `validateUser` is as likely to be about a form, and `verifyX` needs more than its verb.
            let own = if words.starts_with("verify") { words.concern() } else { words.hinted() };
            let is_vague = words
                .ends_with("user, host, hostname, domain, protocol, scheme, member")
                && !words.starts_with("require, verify");
            own.filter(|_| !is_vague)
                .or_else(|| Words::of(&self.path()).concern().filter(|_| words.are(CHECKS)))
        } else if words.starts_with(QUESTIONS) {
            words.concern()
        } else {
            words.sure().filter(|_| {
                words
                    .has("timing safe, compare digest, constant time, safe compare, secure compare")
            })
        };
        let withholds = words.starts_with("should") && words.has(WITHHOLDS);
        concern.filter(|_| {
            !withholds && !words.has(INNOCENT) && !words.ends_with("error, exception, warning")
        })
    }

    /// The answer with which a guard lets a caller through.
    pub fn lenient_answer(self) -> bool {
        let words = self.words();
        !(words.starts_with(QUESTIONS) && words.has(BAD_NEWS))
    }

    /// The CWE and the promise of a sanitiser.
    pub fn sanitiser(self) -> Option<(u16, &'static str)> {
        let words = self.words();
        let is_named = self.is_among(&self.tree.options.sanitisers);
        if !is_named && (words.has(NOT_SANITISING) || !words.has("escape, saniti*, encode, quote, purify, xss, clean, strip, striptags, redact*, scrub*, mask, filename")) {
            return None;
        }
        // A module's name may say what is escaped, as in `html.escape`.
        let path = self.path();
        let module = path.rsplit('.').nth(1).unwrap_or_default();
        let words = Words::of(&format!("{module} {}", self.label()));
        let known = SANITISERS.iter().find(|(names, ..)| words.has(names));
        known.or(SANITISERS.last().filter(|_| is_named)).map(|&(_, cwe, promise)| (cwe, promise))
    }

    /// What the guard or sanitiser that this code is part of protects.
    pub fn purpose(self) -> Option<&'static Concern> {
        let function = self.function()?;
        function.guard().or_else(|| {
            function.sanitiser().filter(|_| function.words().has("saniti*")).map(|_| &INPUT)
        })
    }

    /// The binding or key under which a value is kept, seen through calls such as `new Set(...)`.
    pub fn holder(self) -> Option<Node<'a>> {
        let passes = |it: &Node| {
            matches!(it.shape(), Shape::Call | Shape::Member | Shape::List | Shape::Or)
                || (it.is(Shape::Function) && it.name().is_empty())
        };
        self.ancestors()
            .find(|it| !passes(it))
            .filter(|it| it.is(Shape::Binding) || it.is(Shape::Pair))
    }

    /// The call whose result this expression awaits, unwraps or passes on.
    pub fn awaited_call(self) -> Option<Node<'a>> {
        match self.shape() {
            Shape::Await | Shape::Try => self.child(0)?.awaited_call(),
            Shape::Call
                if self
                    .words()
                    .are("unwrap, expect, map err, context, with context, ok or, ok or else") =>
            {
                self.receiver()?.awaited_call()
            }
            _ => self.if_is(Shape::Call),
        }
    }
}
