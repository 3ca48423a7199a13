//! What an expression stands for, as far as its own file tells.

use std::iter::successors;

use incisor_model::among;

use crate::common::tree::{Node, Shape};

const LONGEST_CHAIN: usize = 8;
/// Past this size a function is a module, and what is in it says little about one of its lines.
const LARGEST_SCOPE: usize = 3_000;

impl<'a> Node<'a> {
    /// Its text, without parentheses around it.
    pub fn code(self) -> &'a str {
        &self.tree.text[self.core().range()]
    }

    /// The two sides of an operator, and the operator.
    pub fn sides(self) -> Option<(Self, &'a str, Self)> {
        let (left, right) = (self.child(0)?, self.child(1).filter(|_| self.child(2).is_none())?);
        let between = self.tree.text.get(left.span().end as usize..right.span().start as usize)?;
        Some((left, between.trim(), right))
    }

    /// The `a` and `b` of `a[b]`.
    pub fn indexed(self) -> Option<(Self, Self)> {
        let (object, between, key) = self.if_is(Shape::Other)?.sides()?;
        matches!(between, "[" | "?.[").then_some((object, key))
    }

    /// The `b` of `a.b`, `a["b"]` and `a.get("b")`, or else its label.
    pub fn key(self) -> &'a str {
        let asked = || self.argument(0).filter(|_| among("get header getHeader", self.label()));
        let key = self.indexed().map(|(_, key)| key).or_else(asked);
        key.and_then(Self::content).unwrap_or(self.label())
    }

    pub fn is_spread(self) -> bool {
        self.text().starts_with(['*', '.'])
    }

    /// It is made of literals and names in capitals.
    pub fn is_constant(self) -> bool {
        let varies = |name: &str| {
            name.contains(char::is_lowercase) && !among("__dirname __file__ undefined", name)
        };
        !self.subtree().any(|part| part.is(Shape::Name) && varies(part.name()))
    }

    /// Compilers write `(0, a.b)(c)` for `b(c)`.
    pub fn callee(self) -> Option<Self> {
        let callee = self.child(0).filter(|_| self.is(Shape::Call) || self.is(Shape::Decorator))?;
        match callee.if_is(Shape::Other).and_then(Self::sides) {
            Some((_, ",", function)) => Some(function),
            _ => Some(callee),
        }
    }

    /// This expression, then what it is a member, an item or the result of, down to a name.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        let inner = |link: &Self| match link.shape() {
            Shape::Call | Shape::Decorator => link.callee(),
            Shape::Member | Shape::Await | Shape::Try => link.child(0),
            _ => link.indexed().map(|(object, _)| object),
        };
        successors(Some(self), inner).take(2 * LONGEST_CHAIN)
    }

    /// Its dotted path from the module that it is imported from, such as `child_process.exec`.
    pub fn api(self) -> String {
        let mut names = Vec::new();
        for link in self.chain() {
            match link.shape() {
                Shape::Member if link.name() != "default" => names.push(link.name()),
                Shape::Name if link.name() == "require" => {
                    names.extend(link.parent().code().split(['"', '\'']).nth(1));
                }
                Shape::Name => names.push(link.imported()),
                _ => {}
            }
        }
        names.reverse();
        names.join(".").trim_start_matches("node:").to_owned()
    }

    fn imported(self) -> &'a str {
        self.tree.imports.get(self.name()).map_or(self.name(), String::as_str)
    }

    /// The name of the function that it calls, as its module has it.
    pub fn verb(self) -> &'a str {
        let Some(callee) = self.callee() else { return "" };
        let callee = callee.child(0).filter(|_| callee.name() == "default").unwrap_or(callee);
        let name = if callee.is(Shape::Name) { callee.imported() } else { callee.name() };
        name.rsplit('.').next().unwrap_or(name)
    }

    /// The nearest function around it, named or not, or else the file.
    pub fn scope(self) -> Self {
        self.ancestors().find(|it| it.is(Shape::Function)).unwrap_or(self.tree.root())
    }

    /// The code of the function that it is part of. A short callback is part of the one around it.
    pub fn surroundings(self) -> impl Iterator<Item = Self> {
        let scope = self.scope();
        let scope =
            if scope.taker().is_some() && scope.text().len() < 200 { scope.scope() } else { scope };
        scope.subtree().take(LARGEST_SCOPE)
    }

    /// The places after this binding that read its name.
    pub fn later_uses(self) -> impl Iterator<Item = Self> {
        let (end, scope) = (self.span().end, self.scope().span());
        self.tree.labelled(self.label()).filter(move |place| {
            matches!(place.shape(), Shape::Name | Shape::Member)
                && place.span().start >= end
                && scope.contains(place.span())
                && place.code() == self.name()
        })
    }

    /// The value that was last given to this name.
    pub fn definition(self) -> Option<Self> {
        let is_member = self.is(Shape::Member);
        if !is_member && !self.is(Shape::Name) {
            return None;
        }
        let bindings = self.tree.labelled(self.label()).filter(|binding| {
            binding.is(Shape::Binding)
                && binding.name() == self.code()
                && !binding.span().contains(self.span())
                && (is_member || binding.scope().span().contains(self.span()))
        });
        let start = self.span().start;
        let nearest =
            bindings.min_by_key(|it| (it.span().start > start, it.span().start.abs_diff(start)));
        nearest?.last_child()
    }

    /// The value behind one name or several.
    pub fn resolved(self) -> Self {
        successors(Some(self), |value| value.definition()).take(4).last().unwrap_or(self)
    }

    /// The code that its value is made by, through the names in it.
    pub fn sources(self) -> Vec<Self> {
        let mut all: Vec<_> = self.subtree().take(40).collect();
        let mut at = 0;
        while let Some(&part) = all.get(at).filter(|_| all.len() < 120) {
            let value = part.definition().filter(|it| !it.is(Shape::Function) && !all.contains(it));
            all.extend(value.into_iter().flat_map(|value| value.subtree().take(40)));
            at += 1;
        }
        all
    }

    /// The list that it is, or that a set is made from.
    pub fn listed(self) -> Option<Self> {
        let value = self.resolved();
        let is_wrapped = among("Set set frozenset freeze tuple", value.label());
        value.argument(0).filter(|_| is_wrapped).unwrap_or(value).if_is(Shape::List)
    }

    /// The function of this file that it calls.
    pub fn called(self) -> Option<Self> {
        let is_own = self.receiver().is_none_or(|it| among("this self cls", it.name()));
        self.tree.labelled(self.label()).find(|it| is_own && it.is(Shape::Function))
    }

    /// It is the user who made the request, or something of theirs.
    pub fn is_of_the_user(self) -> bool {
        let is_user = |link: Self| match link.shape() {
            Shape::Name | Shape::Member if among("current_user currentUser", link.name()) => true,
            Shape::Member if among("user userId user_id", link.name()) => {
                link.child(0).is_some_and(|owner| {
                    among("request req ctx context g session locals state auth", owner.label())
                })
            }
            Shape::Member => {
                among("groups teams organizations organization company projects", link.name())
                    && link.child(0).is_some_and(|owner| owner.code() == "user")
            }
            _ => false,
        };
        let root = |value: &Self| value.chain().last()?.definition();
        successors(Some(self), root).take(3).any(|value| value.chain().any(is_user))
    }
}
