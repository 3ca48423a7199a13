//! What a call runs, and what is passed after it.

use incisor_syntax::outline::{Entry, Node, NodeId};

use super::guards::Style;
use super::machine::{Edge, Machine, To};
use super::passed::{Branches, Effect, Passed};
use super::value::{Arguments, NEXT, NOTHING, UNKNOWN, Value, ValueId};
use super::vocabulary::{
    AWAITS_ITS_ARGUMENT, CALLS_ITS_RECEIVER, RUNS_A_COROUTINE, among, is_response, never_returns,
};
use super::walk::{Walk, all_awaited};
use incisor_project::graph::FileId;

impl<'g> Machine<'g> {
    /// Calls a value as a framework would, at the wish of `caller`. The edges start from nothing passed.
    pub fn trial(
        &mut self,
        callee: ValueId,
        given: &Arguments<'g>,
        caller: Option<FileId>,
    ) -> (Effect, Vec<Edge>) {
        let mut walk = Walk::outside(self, caller);
        (walk.invoke(callee, given, &Passed::NOTHING), walk.edges)
    }
}

impl<'g> Walk<'_, 'g> {
    /// Runs arguments or items, in order.
    pub fn entries(&mut self, entries: &[Entry], mut passed: Passed) -> (Passed, Vec<Effect>) {
        let mut effects = Vec::with_capacity(entries.len());
        for entry in entries {
            let effect = self.run(entry.value, passed);
            passed = effect.now.regardless();
            effects.push(effect);
        }
        (passed, effects)
    }

    pub fn call(
        &mut self,
        node: NodeId,
        callee: NodeId,
        entries: &[Entry],
        before: Passed,
    ) -> Effect {
        let object = match self.module.node(callee) {
            Node::Member { object, .. } => *object,
            _ => callee,
        };
        let receiver = self.run(object, before);
        let (passed, effects) = self.entries(entries, receiver.now.regardless());
        let (value, site) = (self.machine.value(self.frame, callee), (self.frame, node));
        let given = self.machine.arguments(site);
        self.line = self.module.line(node);
        let is_unseen = self.machine.choices(value).into_iter().all(|it| {
            let is_vague = [UNKNOWN, NOTHING].contains(&it) || self.machine.name_of(it).is_some();
            is_vague && !self.machine.marks.has(it)
        });
        if !passed.is_reached() || self.register(node, callee, &given, &passed) {
            return passed.into();
        }
        if !is_unseen {
            return self.invoke(value, &given, &passed);
        }
        let name =
            self.machine.name_of(value).or(self.module.last_name(callee)).unwrap_or_default();
        let of = self.module.last_name(object).filter(|_| object != callee);
        match (name, &effects[..]) {
            ("then" | "catch" | "finally", _) if object != callee => {
                let promised = self.machine.value(self.frame, object);
                return self.settle(name, receiver.after(&passed), promised, &given);
            }
            ("assert" | "invariant" | "tiny-invariant", [test, ..]) => {
                return test.now.yes.and(&passed).into();
            }
            ("ok", [test, ..]) if of == Some("assert") => return test.now.yes.and(&passed).into(),
            ("bool" | "Boolean", [value]) => return value.now.clone().into(),
            ("next", _) if of == Some("NextResponse") => {
                return Branches::surely(false, passed).into();
            }
            _ if never_returns(self.machine.package_of(value), of, name) => {
                return Passed::UNREACHED.into();
            }
            _ if of.is_none() || matches!(of, Some("Promise" | "asyncio" | "loop")) => {
                if among(AWAITS_ITS_ARGUMENT, name) && given.get("return_exceptions").is_none() {
                    return match &effects[..] {
                        [only] => Effect::promise(passed, only.awaited.clone()),
                        _ => all_awaited(passed, &effects),
                    };
                }
                if let Some(first) =
                    effects.first().filter(|_| of.is_some() && among(RUNS_A_COROUTINE, name))
                {
                    return first.awaited.clone().into();
                }
            }
            _ => {}
        }
        if self.machine.known_result(value, &given).is_some() {
            // What a function is bound to may be called through it.
            let extra = Arguments::of(given.values().skip(1).collect());
            if among("partial bind", name) {
                self.call_back(&extra, &passed);
            }
            return passed.into();
        }
        let first = self.edges.len();
        let effect = self.invoke(value, &given, &passed);
        if self.edges.len() > first {
            let made = self.machine.intern(Value::Made { frame: self.frame, node });
            self.edges[first..].iter_mut().for_each(|edge| edge.unless_called = Some(made));
        }
        if is_response(self.module, node) { Branches::surely(true, passed).into() } else { effect }
    }

    /// `then`, `catch` and `finally`.
    fn settle(
        &mut self,
        method: &str,
        promise: Effect,
        promised: ValueId,
        given: &Arguments<'g>,
    ) -> Effect {
        let now = promise.now.regardless();
        let (fulfilled, rejected) =
            if method == "then" { (given.at(0), given.at(1)) } else { (UNKNOWN, given.at(0)) };
        let mut awaited = promise.awaited;
        if method == "then" {
            let effect = self.invoke_with(fulfilled, promised, &awaited);
            awaited = effect.awaited;
        }
        // `next` with an error goes to the error handlers.
        if rejected != UNKNOWN {
            let handled = if rejected == NEXT {
                now.clone().into()
            } else {
                self.invoke(rejected, &Arguments::default(), &now)
            };
            if method != "finally" {
                awaited = awaited.or(&self.falsy_if_plain(rejected, handled.awaited));
            }
        }
        Effect::promise(now, awaited)
    }

    /// Calls back with a value whose branches is known, as `can().then((ok) => ...)` does.
    fn invoke_with(&mut self, callee: ValueId, value: ValueId, branches: &Branches) -> Effect {
        if let Value::Function { id, around } = *self.machine.get(callee) {
            let frame = self.machine.enter(id, around, &Arguments::of(vec![value]));
            if around == self.frame && self.machine.frame(frame).summary.is_none() {
                self.machine.first_arguments.insert(frame, branches.clone().open());
            }
        }
        self.invoke(callee, &Arguments::of(vec![value]), &branches.regardless())
    }

    /// A handler that only returns `false` or nothing makes no refusal truthy.
    fn falsy_if_plain(&self, handler: ValueId, branches: Branches) -> Branches {
        let is_falsy = self.machine.function(handler).is_some_and(|(module, it)| {
            it.returns
                .iter()
                .all(|it| matches!(module.node(*it), Node::Bool(false) | Node::Nothing))
        });
        if is_falsy { Branches::surely(false, branches.regardless()) } else { branches }
    }

    pub fn decorate(
        &mut self,
        node: NodeId,
        decorator: NodeId,
        target: NodeId,
        before: Passed,
    ) -> Passed {
        let passed = self.state(target, before);
        self.line = self.module.line(node);
        let target = self.machine.value(self.frame, target);
        if self.register_decorated(node, decorator, target, &passed) {
            return passed;
        }
        // What a decorator is called with, such as a check, runs with its target and not before.
        let value = self.machine.value(self.frame, decorator);
        if self.module.is_python && self.machine.is_own_code(value) {
            self.state(decorator, passed.clone());
            let given = self.machine.arguments((self.frame, node));
            if self.machine.guards_of(value).guards().is_empty() {
                self.invoke(value, &given, &passed);
            }
        }
        passed
    }

    /// Unseen code may call any function that it is given.
    pub fn call_back(&mut self, given: &Arguments<'g>, passed: &Passed) {
        for callback in self.machine.callables(given.values()) {
            let is_new = !self.machine.called_wrappers.contains(&callback);
            self.invoke(callback, &Arguments::default(), passed);
            if is_new {
                self.machine.called_wrappers.remove(&callback);
            }
        }
    }

    pub fn invoke(&mut self, callee: ValueId, given: &Arguments<'g>, before: &Passed) -> Effect {
        if !before.is_reached() {
            return before.clone().into();
        }
        let call = (callee, given.clone(), before.clone());
        self.machine.budget.spend(8 + given.values().count());
        if let Some(known) = self.invoked.get(&call) {
            return known.clone();
        }
        let is_outermost = self.invoked.is_empty();
        // What a call that leads back to itself adds.
        self.invoked.insert(call.clone(), before.clone().into());
        let effect = self.invoke_anew(callee, given, before);
        if is_outermost {
            self.invoked = Default::default();
        } else {
            self.invoked.insert(call, effect.clone());
        }
        effect
    }

    fn invoke_anew(&mut self, callee: ValueId, given: &Arguments<'g>, before: &Passed) -> Effect {
        let mut inside = before.clone();
        for identity in self.machine.identities(callee) {
            for (rule, at) in
                self.machine.marks.operations.get(&identity).cloned().unwrap_or_default()
            {
                self.edge(To::Operation(rule, at), before.clone());
                inside = inside.and(&Passed::only(rule));
            }
        }
        let is_operation = inside != *before;
        let guards = self.machine.guards_of(callee);
        let is_guard = !guards.guards().is_empty();
        let is_behind = matches!(*self.machine.get(callee), Value::Behind { .. });
        if is_guard
            && (!self.machine.marks.are_guessed
                || is_behind
                || self.machine.style(callee) == Style::Continues)
        {
            inside = inside.and(&guards);
        }
        let mut effect = self.enter(callee, given, &inside);
        if is_guard {
            let own = self.machine.guard_effect(callee, guards, given).after(before);
            effect = if inside == *before { effect.and(&own) } else { own };
        } else if is_operation {
            effect = before.clone().into();
        }
        effect
    }

    fn enter(&mut self, callee: ValueId, given: &Arguments<'g>, before: &Passed) -> Effect {
        let value = self.machine.get(callee);
        if let Some(file) = self.caller.filter(|_| {
            matches!(*value, Value::Function { .. } | Value::Made { .. } | Value::Behind { .. })
        }) {
            let callers = self.machine.callers.entry(callee).or_default();
            callers.extend(Some(file).filter(|file| callers.last() != Some(file)));
        }
        match &*value {
            Value::Function { id, around } => {
                let frame = self.machine.enter(*id, *around, given);
                let summary = self.machine.summary(frame);
                self.edge(To::Frame(frame), before.clone());
                self.edge(To::Next, summary.at_next.and(before));
                let kept = self.machine.frame(frame).arguments.clone();
                self.call_back(
                    &Arguments::of(
                        given.values().filter(|it| kept.values().all(|kept| kept != *it)).collect(),
                    ),
                    before,
                );
                return summary.effect.after(before);
            }
            Value::Any(all) => {
                let none: Effect = Passed::UNREACHED.into();
                return all
                    .iter()
                    .fold(none, |effect, it| effect.or(&self.invoke(*it, given, before)));
            }
            Value::Bound { callee, receiver } => {
                return self.invoke(
                    *callee,
                    &self.machine.with_receiver(*callee, *receiver, given),
                    before,
                );
            }
            Value::Behind { inner, .. } => return self.invoke(*inner, given, before),
            Value::Next => {
                let is_error = !self.module.is_python
                    && given.positional.first().is_some_and(|it| {
                        !matches!(
                            *self.machine.get(*it),
                            Value::Nothing
                                | Value::Object { .. }
                                | Value::Request(_)
                                | Value::Text("route")
                        )
                    });
                if !is_error {
                    self.edge(To::Next, before.clone());
                }
            }
            Value::Module(_) => {
                let wholes = self.machine.defaults(callee);
                let whole = self.machine.any(wholes);
                return self.invoke(whole, given, before);
            }
            Value::Class { .. } | Value::Super { .. } | Value::Instance { .. } => {
                let (holder, names) = match *value {
                    Value::Class { .. } => {
                        let arguments = self.machine.weighty(given);
                        (
                            self.machine.intern(Value::Instance { class: callee, arguments }),
                            ["constructor", "__init__"],
                        )
                    }
                    Value::Super { .. } => (callee, ["constructor"; 2]),
                    _ => (callee, ["__call__"; 2]),
                };
                match names.into_iter().find_map(|name| self.machine.find(holder, name)) {
                    Some(found) if !matches!(*self.machine.get(found), Value::Module(_)) => {
                        return self.invoke(found, given, before);
                    }
                    _ => self.call_back(given, before),
                }
            }
            Value::Part { of, name }
                if among(CALLS_ITS_RECEIVER, name) && self.machine.is_callable(*of) =>
            {
                let shifted = match (*name, &*self.machine.get(given.at(1))) {
                    ("apply", Value::List(items)) => items.clone(),
                    ("call", _) => given.values().skip(1).collect(),
                    _ => given.positional.clone(),
                };
                return self.invoke(*of, &Arguments::of(shifted), before);
            }
            Value::Made { .. } if !self.machine.wrapped(callee).is_empty() => {
                self.unwrap(callee, given, before)
            }
            Value::Part { of, name: "dispatch" }
                if matches!(*self.machine.get(*of), Value::Super { .. }) =>
            {
                self.edge(To::Next, before.clone());
            }
            Value::Part { of, name } => {
                self.doubt(*of, name, before);
                self.call_back(given, before);
                self.call_back_with_items(*of, given, before);
            }
            _ => self.call_back(given, before),
        }
        before.clone().into()
    }

    /// A third party's wrapper runs what it wraps with the same arguments.
    fn unwrap(&mut self, wrapper: ValueId, given: &Arguments<'g>, before: &Passed) {
        self.machine.called_wrappers.insert(wrapper);
        for inner in self.machine.wrapped(wrapper) {
            self.invoke(inner, given, before);
        }
        let may_skip = self
            .machine
            .maker_name(wrapper)
            .is_some_and(|it| among("unless except some express-unless", it));
        let others = given.filtered(|it| it != NEXT || may_skip);
        self.call_back(&others, before);
    }

    /// `[a, b].forEach((step) => step())`.
    fn call_back_with_items(&mut self, list: ValueId, given: &Arguments<'g>, before: &Passed) {
        if matches!(*self.machine.get(list), Value::List(_))
            && self.machine.function(given.at(0)).is_some()
        {
            let item = self.machine.item(list, UNKNOWN);
            self.invoke(given.at(0), &Arguments::of(vec![item]), before);
        }
    }

    /// A method of an object of unknown class may be the operation of the same name.
    fn doubt(&mut self, mut object: ValueId, name: &str, before: &Passed) {
        while let Value::Part { of, .. } = *self.machine.get(object) {
            object = of;
        }
        if matches!(
            *self.machine.get(object),
            Value::Unknown | Value::Parameter(..) | Value::Instance { .. }
        ) {
            for (_, rule) in
                self.machine.marks.methods.clone().into_iter().filter(|it| it.0 == name)
            {
                let what = format!("a call of `{name}` on an object of unknown class");
                self.edge(To::Doubt(Some(rule), what.into()), before.clone());
            }
        }
    }
}
