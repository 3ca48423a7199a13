//! The languages' own functions for collections, promises and functions. They move things about,
//! and so cannot wait, as other foreign calls do, until all things are known.

use incisor_syntax::outline::Node;

use super::calls::{CallId, Slot};
use super::fields::WHOLE;
use super::{Label, Network, Thing, Use, Write};
use crate::program::Value;

impl<'g> Network<'g> {
    /// Whether the call is one of them.
    pub(super) fn builtin(&mut self, id: CallId) -> bool {
        let call = &self.calls[id as usize];
        let is_global =
            self.program.node(call.callee).is_some_and(|it| matches!(it.1, Node::Global(_)));
        match (call.receiver, call.qualifier()) {
            _ if matches!(
                (call.qualifier(), call.name),
                ("", "RegExp" | "_lazy_re_compile") | ("re" | "regex", "compile")
            ) =>
            {
                let pattern = call.result;
                self.compiled.insert(pattern, id);
                self.add(pattern, Thing::Pattern(pattern));
                true
            }
            (_, "Object" | "Reflect" | "Array" | "Promise" | "util") => self.standard(id),
            (None, _) => is_global && self.global(id),
            (Some(receiver), _) => self.method(id, receiver),
        }
    }

    fn global(&mut self, id: CallId) -> bool {
        let call = self.calls[id as usize].clone();
        let (into, first) = (call.result, call.at(0));
        match (call.name, first) {
            ("super", Some(class)) => self.watch(class, Use::Load { name: WHOLE, into }),
            ("Promise", _) => {
                let (resolver, unused) = (self.fresh(), self.fresh());
                self.add(resolver, Thing::Resolver(into));
                self.call_back(id, 0, &[resolver], unused);
            }
            (
                "Map" | "Set" | "Array" | "list" | "set" | "tuple" | "sorted" | "reversed" | "iter",
                _,
            ) => {
                self.add(into, Thing::List(into));
                if let Some(all) = first {
                    let items = self.items(all, false);
                    self.list(into, items);
                }
            }
            ("dict", _) => {
                self.add(into, Thing::Object(into));
                for given in call.arguments {
                    match given.slot {
                        Slot::Named(name) => self.store_in(Thing::Object(into), name, given.value),
                        _ => self.connect(given.value, into, Label::Same),
                    }
                }
            }
            ("enumerate", Some(all)) => {
                let (number, item) = (self.fresh(), self.items(all, false));
                self.pairs(into, number, item);
            }
            ("next", Some(all)) => {
                let item = self.items(all, false);
                self.connect(item, into, Label::Same);
            }
            ("map", _) if let Some(all) = call.at(1) => {
                let (item, made) = (self.items(all, false), self.fresh());
                self.call_back(id, 0, &[item], made);
                self.list(into, made);
            }
            _ => return false,
        }
        true
    }

    fn standard(&mut self, id: CallId) -> bool {
        let call = self.calls[id as usize].clone();
        let (into, Some(first)) = (call.result, call.at(0)) else { return false };
        match (call.name, call.at(1)) {
            ("keys" | "getOwnPropertyNames" | "ownKeys", _) => {
                self.connect(first, into, Label::Part)
            }
            ("values" | "from", _) => {
                let items = self.items(first, true);
                self.list(into, items);
            }
            ("entries", _) => self.entries(first, into),
            ("assign", _) => {
                for given in &call.arguments {
                    self.connect(given.value, into, Label::Same);
                    self.watch(first, Use::Heir(given.value));
                }
            }
            ("create", _) => {
                self.add(into, Thing::Object(into));
                self.watch(first, Use::Parent(Thing::Object(into)));
                self.bare.extend(
                    matches!(self.program.node(first), Some((_, Node::Nothing)))
                        .then_some(Thing::Object(into)),
                );
            }
            ("inherits" | "setPrototypeOf", Some(parent)) => self.watch(first, Use::Heir(parent)),
            ("defineProperty" | "set", Some(key)) if self.text(key).is_none() => {
                let (unit, at, value) = (call.unit, call.node, call.at(2).unwrap_or(key));
                self.writes.push(Write { unit, at, object: first, name: None, value });
            }
            ("freeze" | "seal" | "resolve" | "all" | "race", _) => {
                self.connect(first, into, Label::Same);
            }
            _ => return false,
        }
        true
    }

    fn method(&mut self, id: CallId, receiver: Value) -> bool {
        let call = self.calls[id as usize].clone();
        let (into, first, is_python) = (call.result, call.at(0), call.unit.module.is_python);
        let values = || call.arguments.iter().map(|given| given.value);
        match (call.name, first, is_python) {
            ("bind", Some(this), false) => {
                self.connect(receiver, into, Label::Same);
                self.watch(receiver, Use::Receiver(this));
            }
            ("then", Some(_), false) => self.call_back(id, 0, &[receiver], into),
            ("catch" | "finally", _, false) | ("as_view", _, true) => {
                self.connect(receiver, into, Label::Same)
            }
            (
                "forEach" | "map" | "flatMap" | "filter" | "find" | "some" | "every",
                Some(callback),
                false,
            ) if self.may_be_function(callback) => {
                let (item, made) = (self.items(receiver, false), self.fresh());
                self.call_back(id, 0, &[item], made);
                call.at(1).into_iter().for_each(|this| self.watch(callback, Use::Receiver(this)));
                match call.name {
                    "map" | "flatMap" => self.list(into, made),
                    "filter" => self.connect(receiver, into, Label::Kept(id)),
                    "find" => self.connect(item, into, Label::Same),
                    _ => {}
                }
            }
            ("reduce" | "reduceRight", Some(_), false) => {
                let item = self.items(receiver, false);
                self.connect(call.at(1).unwrap_or(item), into, Label::Same);
                self.call_back(id, 0, &[into, item], into);
            }
            ("slice" | "splice" | "sort" | "reverse" | "flat" | "concat", _, false)
            | ("copy", None, true) => {
                let more = values().filter(|_| call.name == "concat");
                more.chain([receiver]).for_each(|from| self.connect(from, into, Label::Kept(id)));
            }
            ("push" | "unshift", _, false) | ("append" | "insert", _, true) | ("add", ..) => {
                for given in &call.arguments {
                    let from = if given.slot == Slot::Spread {
                        self.items(given.value, false)
                    } else {
                        given.value
                    };
                    self.watch(receiver, Use::Append { from, list: receiver });
                }
            }
            ("set", Some(_), false) if let Some(from) = call.at(1) => {
                self.watch(receiver, Use::Append { from, list: receiver })
            }
            ("extend", Some(more), true) => {
                let from = self.items(more, false);
                self.watch(receiver, Use::Append { from, list: receiver });
            }
            ("update", Some(more), true) => self.watch(receiver, Use::Heir(more)),
            ("get" | "pop" | "setdefault", Some(key), true) => {
                match self.program.node(key) {
                    Some((_, Node::Text(name))) => self.load(receiver, name, into),
                    _ => self.gather(receiver, into, true),
                }
                call.at(1).into_iter().for_each(|it| self.connect(it, into, Label::Same));
                return false;
            }
            ("pop" | "shift" | "at" | "get", ..) => {
                self.gather(receiver, into, false);
                return false;
            }
            ("values", None, _) => {
                let items = self.items(receiver, is_python);
                self.list(into, items);
            }
            ("items", None, true) => self.entries(receiver, into),
            _ => return false,
        }
        true
    }

    /// `users.find({ name })` asks a database.
    fn may_be_function(&self, value: Value) -> bool {
        !matches!(
            self.program.node(value),
            Some((_, Node::Object(_) | Node::Text(_) | Node::Join(_)))
        )
    }

    fn entries(&mut self, object: Value, into: Value) {
        let (key, value) = (self.fresh(), self.items(object, true));
        self.connect(object, key, Label::Part);
        self.pairs(into, key, value);
    }

    fn pairs(&mut self, into: Value, first: Value, second: Value) {
        let pair = self.fresh();
        self.add(pair, Thing::List(pair));
        self.store_in(Thing::List(pair), "0", first);
        self.store_in(Thing::List(pair), "1", second);
        self.list(into, pair);
    }
}
