//! The address of a route, as far as it is known, and the tests that middleware makes of it.

use std::rc::Rc;

use incisor_syntax::outline::{Node, NodeId, Relation};

use super::machine::Machine;
use super::value::{Arguments, NEXT, Value, ValueId};
use super::vocabulary::among;
use super::walk::Walk;

/// The members that lead from a request towards its address, and those that are its text.
const HOLDERS: &str = "event request req url nextUrl";
const TEXTS: &str = "pathname path path_info";

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// Up to its first part that varies.
    known: String,
    is_whole: bool,
}

/// A request for an address, or something that was read from it on the way to that.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Request {
    pub address: Address,
    /// SvelteKit's name for the route: its folder.
    pub route: Option<String>,
    pub is_text: bool,
}

impl Address {
    pub fn whole(path: &str) -> Self {
        Self { known: path.into(), is_whole: true }
    }

    pub fn starting(path: &str) -> Self {
        Self { known: path.into(), is_whole: false }
    }

    /// That of a folder of Next.js or SvelteKit, whose `(group)` is no part of it and `[id]` varies.
    pub fn of_folder(folder: &str) -> Self {
        let parts = folder.split('/').filter(|part| !part.starts_with(['(', '@']));
        let path = format!("/{}", parts.collect::<Vec<_>>().join("/"));
        match path.split_once('[') {
            // An optional part takes its slash with it.
            Some((known, rest)) if rest.starts_with(['[', '.']) => {
                Self::starting(known.trim_end_matches('/'))
            }
            Some((known, _)) => Self::starting(known),
            None => Self::whole(&path),
        }
    }

    /// It, or anything below it.
    pub fn open(self) -> Self {
        Self { is_whole: false, ..self }
    }

    /// `None` where it depends on the parts that vary.
    pub fn starts_with(&self, prefix: &str) -> Option<bool> {
        let does = self.known.starts_with(prefix);
        (does || self.is_whole || !prefix.starts_with(&self.known)).then_some(does)
    }

    pub fn equals(&self, path: &str) -> Option<bool> {
        (self.is_whole || !path.starts_with(&self.known)).then(|| self.known == path)
    }

    fn contains(&self, part: &str) -> Option<bool> {
        let does = self.known.contains(part);
        (does || self.is_whole).then_some(does)
    }

    /// Whether a `matcher` of Next.js takes it in.
    pub fn matches(&self, pattern: &str) -> Option<bool> {
        if let Some(exceptions) =
            pattern.strip_prefix("/((?!").and_then(|it| it.strip_suffix(").*)"))
        {
            // What follows `.*` is an ending such as `.png`, which no route has.
            let prefixes = exceptions.split(".*").next().unwrap_or_default().split('|');
            let is_excepted = |exception: &str| {
                let plain = exception.split(['(', '[', '\\', '$', '?']).next().unwrap_or_default();
                self.starts_with(&format!("/{plain}")).filter(|does| !does || plain == exception)
            };
            return any(prefixes.filter(|it| !it.is_empty()).map(is_excepted)).map(|is| !is);
        }
        let (prefix, rest) = pattern.split_at(pattern.find([':', '(']).unwrap_or(pattern.len()));
        let name = rest.trim_start_matches(|it: char| it == ':' || it.is_alphanumeric());
        match name {
            _ if rest.is_empty() => self.equals(pattern),
            "*" => any([self.starts_with(prefix), self.equals(prefix.trim_end_matches('/'))]),
            "+" | "(.*)" => self.starts_with(prefix),
            _ => self.starts_with(prefix).filter(|does| !does),
        }
    }
}

/// `None` stands for an answer that is not known.
pub fn any(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let answers = Vec::from_iter(answers);
    let is_one_true = answers.contains(&Some(true));
    (is_one_true || !answers.contains(&None)).then_some(is_one_true)
}

impl Machine<'_> {
    pub fn request(&mut self, request: Request) -> ValueId {
        self.intern(Value::Request(Rc::new(request)))
    }

    pub fn of_request(&mut self, request: &Request, name: &str) -> Option<ValueId> {
        let part = match name {
            "resolve" | "next" => return Some(NEXT),
            "route" => {
                Request { address: Address::whole(request.route.as_ref()?), ..request.clone() }
            }
            "id" if request.route.as_ref() == Some(&request.address.known) => {
                Request { is_text: true, ..request.clone() }
            }
            _ if among(TEXTS, name) => Request { is_text: true, ..request.clone() },
            _ if among(HOLDERS, name) => request.clone(),
            _ => return None,
        };
        Some(self.request(part))
    }

    fn address(&self, value: ValueId) -> Option<Address> {
        let Value::Request(request) = &*self.get(value) else { return None };
        request.is_text.then(|| request.address.clone())
    }

    /// Whether `test` holds for a text, or for any in a list.
    fn holds_for(&self, texts: ValueId, test: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
        let of_one =
            |value| if let Value::Text(text) = *self.get(value) { test(text) } else { None };
        match &*self.get(texts) {
            Value::List(all) => any(all.iter().copied().map(of_one)),
            _ => of_one(texts),
        }
    }
}

impl Walk<'_, '_> {
    /// The answer to a test of the request's address, if the node is one and that is known.
    pub fn answer(&mut self, node: NodeId) -> Option<bool> {
        let (frame, machine) = (self.frame, &mut *self.machine);
        let (callee, given) = match self.module.node(node) {
            Node::Equal(left, right) => {
                let [left, right] = [*left, *right].map(|side| machine.value(frame, side));
                let of_left = machine.address(left).map(|address| (address, right));
                let (address, other) = of_left.or_else(|| Some((machine.address(right)?, left)))?;
                return machine.holds_for(other, &|path| address.equals(path));
            }
            Node::Comparison(Relation::In, sides) => {
                let [item, list] = [sides[0], sides[1]].map(|side| machine.value(frame, side));
                let is_list = matches!(*machine.get(list), Value::List(_));
                let address = machine.address(item).filter(|_| is_list)?;
                return machine.holds_for(list, &|path| address.equals(path));
            }
            Node::Call { callee, .. } => (*callee, machine.arguments((frame, node))),
            _ => return None,
        };
        let Node::Member { object, name } = self.module.node(callee) else { return None };
        let (object, first) = (machine.value(frame, *object), given.at(0));
        match (name.as_str(), machine.address(object)) {
            ("startsWith" | "startswith", Some(address)) => {
                machine.holds_for(first, &|prefix| address.starts_with(prefix))
            }
            ("includes", Some(address)) => machine.holds_for(first, &|part| address.contains(part)),
            ("includes", None) if matches!(*machine.get(object), Value::List(_)) => {
                let address = machine.address(first)?;
                machine.holds_for(object, &|path| address.equals(path))
            }
            ("some", None) => self.answer_for_each(object, first),
            _ => None,
        }
    }

    /// `PUBLIC.some((prefix) => path.startsWith(prefix))`.
    fn answer_for_each(&mut self, list: ValueId, test: ValueId) -> Option<bool> {
        let machine = &mut *self.machine;
        let Value::Function { id, around } = *machine.get(test) else { return None };
        let module = machine.frame(around).module;
        let ([returned], [item]) =
            (&module.function(id).returns[..], &module.function(id).parameters[..])
        else {
            return None;
        };
        let Node::Call { callee, arguments } = module.node(*returned) else { return None };
        let Node::Member { object, name } = module.node(*callee) else { return None };
        let is_item =
            matches!(module.node(arguments.first()?.value), Node::Name(it) if *it == item.binding);
        let frame = machine.enter(id, around, &Arguments::default());
        let subject = machine.value(frame, *object);
        let address = machine.address(subject).filter(|_| is_item && name == "startsWith")?;
        machine.holds_for(list, &|prefix| address.starts_with(prefix))
    }
}
