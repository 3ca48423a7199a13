//! What is assumed of a call whose code is not the project's.
//!
//! A function of a library makes its result from its arguments. A method makes it from its
//! receiver: its arguments mostly select, as in `users.findOne(id)`, and what they select is not
//! the caller's to choose.

use incisor_syntax::outline::Node;

use super::calls::{Call, CallId, Slot};
use super::{Join, Label, Network, Thing, Use};
use crate::kind::Kind;
use crate::program::Value;

impl<'g> Network<'g> {
    pub(super) fn pass_through_foreign_calls(&mut self) {
        for id in 0..self.calls.len() as CallId {
            let call = &self.calls[id as usize];
            if call.is_followed {
                if let Some(first) = call.at(0).filter(|_| !call.is_implied) {
                    self.connect(first, call.result, Label::Skipping(id));
                }
            } else if !call.is_builtin && !self.is_inert(call) {
                self.pass_through(id, &call.clone());
            }
        }
    }

    fn is_inert(&self, call: &Call) -> bool {
        // A template's tag is given its values apart from its text, so that it can bind them.
        let is_tag = call.at(0).and_then(|it| self.program.node(it)).is_some_and(|(unit, node)| {
            !unit.module.is_python && matches!(node, Node::Other(parts) if parts.is_empty())
        });
        is_tag || self.apis(call.callee).any(|api| api.is_inert)
    }

    fn pass_through(&mut self, id: CallId, call: &Call<'g>) {
        let (into, is_python) = (call.result, call.unit.module.is_python);
        let is_function = self.apis(call.callee).any(|api| !api.is_object);
        let is_propagator = self.apis(call.callee).any(|api| api.is_propagator);
        let is_sanitiser = self.apis(call.callee).any(|api| api.effect.cleans.is_some());
        let values = || call.arguments.iter().map(|given| given.value);
        let text = |parts, is_template| Join { parts, is_template, call: Some(id) };
        match (call.name, call.receiver, call.at(0)) {
            ("join", Some(list), _) | ("join", _, Some(list))
                if !is_function && is_python != (Some(list) == call.receiver) =>
            {
                let items = self.items(list, false);
                return self.join(into, text(vec![items], false));
            }
            ("format" | "format_map" | "substitute" | "sprintf", receiver, _) => {
                let mut parts = Vec::from_iter(receiver.filter(|_| !is_function));
                parts.extend(values().map(|value| self.items(value, true)));
                if let Some(template) = call.at(0).filter(|_| is_function) {
                    parts[0] = template;
                }
                return self.join(into, text(parts, true));
            }
            ("replace" | "replaceAll", Some(receiver), _) if !is_function => {
                let filling = call
                    .at(1)
                    .filter(|it| self.text(*it).is_none() && self.functions(*it).next().is_none());
                if let Some(filling) = filling {
                    let filled = self.fresh();
                    self.connect(filling, filled, Label::Same);
                    self.join(
                        into,
                        Join { parts: vec![receiver, filled], is_template: true, call: None },
                    );
                }
            }
            ("parse" | "loads", _, Some(json)) if call.qualifier().eq_ignore_ascii_case("json") => {
                return self.connect(json, into, Label::Parsed);
            }
            _ => {}
        }
        let is_pattern =
            |value| self.things(value).iter().any(|it| matches!(it, Thing::Pattern(_)));
        let is_sink = self
            .apis(call.callee)
            .any(|api| !api.is_guess && api.sinks.iter().any(|(kind, _)| *kind != Kind::Redos));
        let mut inputs = Vec::from_iter(call.receiver);
        // An instance of an unknown class is mostly a client, and its arguments are its settings.
        let is_transparent =
            is_function && !is_sink && (is_sanitiser || !call.name.starts_with(char::is_uppercase));
        if is_propagator || is_transparent || call.receiver.is_some_and(is_pattern) {
            for given in &call.arguments {
                // An object is mostly options, which do not become the result.
                let is_option = matches!(given.slot, Slot::Named(_)) && !is_propagator;
                inputs.extend((!is_option).then(|| self.contents(given.value, is_propagator)));
            }
        }
        inputs.iter().for_each(|input| self.connect(*input, into, Label::Through(id)));
        self.feed_callbacks(call, &inputs);
    }

    /// A value for a collection and what is in it.
    fn contents(&mut self, value: Value, objects: bool) -> Value {
        let is_collection =
            |it: &Thing| matches!(it, Thing::List(_)) || objects && matches!(it, Thing::Object(_));
        if self.things(value).iter().any(is_collection) {
            self.items(value, objects)
        } else {
            value
        }
    }

    /// As `each(list, callback, this)`. One whose first parameter is an error gets a result.
    fn feed_callbacks(&mut self, call: &Call<'g>, inputs: &[Value]) {
        for (at, given) in call.arguments.iter().enumerate() {
            for callee in Vec::from_iter(self.functions(given.value)) {
                let routine = self.program.routine(callee);
                let filled = routine.filled();
                let is_result = filled.clone().next().is_some_and(|first| {
                    matches!(routine.parameter_name(first), "e" | "er" | "err" | "error")
                });
                for parameter in filled.take(2).filter(|_| !is_result) {
                    for input in inputs.iter().take(at + usize::from(call.receiver.is_some())) {
                        self.connect(*input, routine.parameter(parameter), Label::Part);
                    }
                }
                if let Some(this) = call.at(at + 1) {
                    self.apply(Use::Receiver(this), Thing::Function(callee));
                }
            }
        }
    }
}
