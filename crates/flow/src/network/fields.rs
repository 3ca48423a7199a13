//! The members of things. All instances of a class share theirs.

use incisor_project::graph::Imported;

use super::{Label, Network, Thing, Use};
use crate::library::FOREIGN;
use crate::program::Value;

/// The field that holds what any other of the same thing holds.
pub const ANY: &str = "\0any";
/// The field for what is stored by a computed key, which any other may therefore hold.
pub const SOME: &str = "\0some";
/// A module's field for what is assigned to `module.exports`.
pub const WHOLE: &str = "\0whole";
const POSITIONS: [&str; 8] = ["0", "1", "2", "3", "4", "5", "6", "7"];

#[derive(Default)]
pub struct Shape<'g> {
    /// Each with whether the thing defines it itself, and so hides its parents'.
    fields: Vec<(&'g str, Value, bool)>,
    parents: Vec<Thing>,
}

/// The name of the field for an item of a list.
pub fn position(at: usize) -> Option<&'static str> {
    POSITIONS.get(at).copied()
}

/// Whether what is stored by a computed key can be read by this name. A collection's methods cannot.
fn may_be_computed(thing: Thing, name: &str) -> bool {
    match thing {
        Thing::List(_) => name.starts_with(|it: char| it.is_ascii_digit()),
        _ => ![ANY, WHOLE, "get", "items", "keys", "values", "pop", "setdefault"].contains(&name),
    }
}

impl<'g> Network<'g> {
    pub fn known_field(&self, thing: Thing, name: &str) -> Option<Value> {
        self.fields.get(&(thing, name)).copied()
    }

    pub fn fields_of(&self, thing: Thing) -> impl Iterator<Item = (&'g str, Value)> {
        let all = self.shapes.get(&thing).into_iter().flat_map(|shape| &shape.fields);
        all.map(|&(name, value, _)| (name, value))
    }

    /// The things that it takes members from.
    pub fn parents(&self, thing: Thing) -> &[Thing] {
        self.shapes.get(&thing).map_or(&[], |shape| &shape.parents)
    }

    /// The objects and lists that a value can be, and those that are spread into them.
    pub fn literals(&self, value: Value) -> impl Iterator<Item = Thing> {
        let all = self.things(value).iter();
        let all = all.flat_map(|thing| [thing].into_iter().chain(self.parents(*thing)));
        all.filter(|thing| matches!(thing, Thing::Object(_) | Thing::List(_)))
            .copied()
            .take(super::MOST_THINGS)
    }

    pub(super) fn field(&mut self, thing: Thing, name: &'g str) -> Value {
        self.known_field(thing, name).unwrap_or_else(|| self.make_field(thing, name, false))
    }

    /// Must come before any use of the thing.
    pub(super) fn define_field(&mut self, thing: Thing, name: &'g str, value: Value) {
        let field = self.known_field(thing, name);
        let field = field.unwrap_or_else(|| self.make_field(thing, name, true));
        self.connect(value, field, Label::Store(None));
    }

    fn make_field(&mut self, thing: Thing, name: &'g str, is_own: bool) -> Value {
        let field = self.fresh();
        self.fields.insert((thing, name), field);
        let known = |name| self.known_field(thing, name);
        let (any, some) =
            (known(ANY).filter(|_| name != ANY), known(SOME).filter(|_| name != SOME));
        let siblings: Vec<_> = match name {
            ANY | SOME => self.fields_of(thing).collect(),
            _ => Vec::new(),
        };
        for (other, value) in siblings {
            match name {
                ANY => self.connect(value, field, Label::Same),
                _ if may_be_computed(thing, other) => self.connect(field, value, Label::Same),
                _ => {}
            }
        }
        any.into_iter().for_each(|any| self.connect(field, any, Label::Same));
        if let Some(some) = some.filter(|_| may_be_computed(thing, name)) {
            self.connect(some, field, Label::Same);
        }
        let shape = self.shapes.entry(thing).or_default();
        shape.fields.push((name, field, is_own));
        if !is_own && name != SOME && name != WHOLE {
            // Not a call: a chain of parents can be as long as the program.
            for parent in shape.parents.clone() {
                let holder = self.fresh();
                self.watch(holder, Use::Load { name, into: field });
                self.add(holder, parent);
            }
        }
        field
    }

    pub(super) fn inherit(&mut self, heir: Thing, parent: Thing) {
        let shape = self.shapes.entry(heir).or_default();
        let is_full = shape.parents.len() >= super::MOST_PATTERNS;
        // Only a subclass is what its parent from a library is. A copy of some members is not.
        let is_foreign = matches!(heir, Thing::Api(_))
            || matches!(parent, Thing::Api(_))
                && !matches!(heir, Thing::Class(_) | Thing::Module(_));
        if heir == parent || is_full || is_foreign || shape.parents.contains(&parent) {
            return;
        }
        shape.parents.push(parent);
        for (name, field, is_own) in shape.fields.clone() {
            if !is_own && name != SOME && name != WHOLE {
                self.load_from(parent, name, field);
            }
        }
        // As in `Shape.prototype = { area() {} }`.
        if let (Thing::Function(_) | Thing::Class(_), Thing::Object(_)) = (heir, parent) {
            for (_, method) in Vec::from_iter(self.fields_of(parent)) {
                self.watch(method, Use::Owner(heir));
            }
        }
    }

    /// Reads a member into a value.
    pub(super) fn load(&mut self, object: Value, name: &'g str, into: Value) {
        self.connect(object, into, Label::Part);
        self.watch(object, Use::Load { name, into });
    }

    pub(super) fn load_from(&mut self, thing: Thing, name: &'g str, into: Value) {
        match thing {
            Thing::Api(id) => {
                let api = self.libraries.api(id);
                match api.member(name) {
                    Some(member) => self.name(into, member),
                    None if name == "default" => self.add(into, thing),
                    None if !api.is_object => self.add(into, Thing::Api(FOREIGN)),
                    None => {}
                }
                // Middleware leaves values on the request.
                if !api.is_type || name == ANY {
                    return;
                }
            }
            Thing::Module(id) => {
                let module = self.modules[id as usize];
                if let Some(inner) = self.program.packages.submodule(module, name) {
                    let inner = self.module(inner);
                    self.add(into, inner);
                }
                let has_default = |path| {
                    self.program.unit(path).is_some_and(|it| it.module.exports.contains_key(name))
                };
                if name == "default" && !matches!(module, Imported::File(it) if has_default(it)) {
                    return self.import(thing, into);
                }
            }
            Thing::Function(_) | Thing::Class(_) if name == "prototype" => {
                return self.add(into, thing);
            }
            Thing::Pattern(_) | Thing::Resolver(_) => return,
            _ => {}
        }
        let field = self.field(thing, name);
        self.connect(field, into, Label::Load);
    }

    pub(super) fn store_in(&mut self, thing: Thing, name: &'g str, from: Value) {
        self.store_through(None, thing, name, from);
    }

    pub(super) fn store_through(
        &mut self,
        object: Option<Value>,
        thing: Thing,
        name: &'g str,
        from: Value,
    ) {
        match thing {
            Thing::Api(id) if !self.libraries.api(id).is_type || name == SOME => {}
            Thing::Pattern(_) | Thing::Resolver(_) => {}
            // `setattr(self, name, value)` would make every attribute stand for every other.
            Thing::Class(_) | Thing::Function(_) if name == SOME => {}
            Thing::Function(_) if name == "prototype" => self.watch(from, Use::Parent(thing)),
            _ => {
                let field = self.field(thing, name);
                self.connect(from, field, Label::Store(object));
            }
        }
        let is_method = self.program.node(from).is_some_and(|(unit, node)| {
            !unit.module.is_python && matches!(node, incisor_syntax::outline::Node::Function(_))
        });
        if is_method {
            self.watch(from, Use::Owner(thing));
        }
    }

    /// A new value for any item of a list, or with `objects`, any member of anything.
    pub(super) fn items(&mut self, of: Value, objects: bool) -> Value {
        let into = self.fresh();
        self.gather(of, into, objects);
        into
    }

    pub(super) fn gather(&mut self, of: Value, into: Value, objects: bool) {
        self.connect(of, into, Label::Part);
        self.watch(of, Use::Items { into, objects });
    }

    pub(super) fn items_of(&mut self, thing: Thing, into: Value, objects: bool) {
        match thing {
            Thing::List(_) => self.load_from(thing, ANY, into),
            Thing::Object(_) | Thing::Module(_) if objects => self.load_from(thing, ANY, into),
            Thing::Api(id) if let Some(member) = self.libraries.api(id).member("*") => {
                self.name(into, member);
            }
            _ => {}
        }
    }

    /// Makes a value a new list of these items.
    pub(super) fn list(&mut self, value: Value, items: Value) {
        self.add(value, Thing::List(value));
        self.store_in(Thing::List(value), SOME, items);
    }

    pub fn known_module(&self, path: &'g str) -> Option<Thing> {
        self.module_ids.get(&Imported::File(path)).map(|id| Thing::Module(*id))
    }

    pub fn is_python_module(&self, thing: Thing) -> bool {
        matches!(thing, Thing::Module(id) if match self.modules[id as usize] {
            Imported::File(path) => path.ends_with(".py"),
            _ => true,
        })
    }

    pub(super) fn module(&mut self, target: Imported<'g>) -> Thing {
        Thing::Module(*self.module_ids.entry(target).or_insert_with(|| {
            self.modules.push(target);
            self.modules.len() as u32 - 1
        }))
    }

    pub(super) fn import(&mut self, module: Thing, into: Value) {
        self.add(into, module);
        let whole = self.field(module, WHOLE);
        self.connect(whole, into, Label::Same);
    }

    pub(super) fn instantiate(&mut self, class: Thing, into: Value) {
        match class {
            Thing::Api(id) if let Some(instance) = self.libraries.api(id).result => {
                self.name(into, instance);
            }
            Thing::Class(_) | Thing::Function(_) => self.add(into, class),
            // Python's `Annotated[Type, …]`.
            Thing::List(_) => {
                let first = self.field(class, "0");
                if self.edges_from(first).all(|edge| edge.to != into) {
                    self.connect(first, into, Label::Part);
                    self.watch(first, Use::Instance { into });
                }
            }
            _ => {}
        }
    }
}
