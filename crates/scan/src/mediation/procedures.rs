//! tRPC's procedures, whose middleware is in the chain of calls that builds them.

use incisor_syntax::outline::{Key, Node, NodeId};

use super::address::Request;
use super::machine::{Edge, Machine, To};
use super::passed::Passed;
use super::results::MOST_LINKS;
use super::routers::Route;
use super::value::{Arguments, Value, ValueId};
use super::vocabulary::among;
use super::walk::{Walk, at_next};

impl Machine<'_> {
    pub fn makes_procedure(&mut self, callee: ValueId) -> bool {
        self.name_of(callee).is_some_and(|name| among("query mutation subscription", name))
            && self.package_of(callee) == Some("@trpc/server")
    }
}

impl Walk<'_, '_> {
    /// `node` is the call `builder.mutation(handler)`.
    pub fn add_procedure(
        &mut self,
        node: NodeId,
        builder: ValueId,
        handler: ValueId,
        passed: &Passed,
    ) {
        let before = self.before_procedure(builder);
        let (_, edges) = self.machine.trial(handler, &Arguments::default(), Some(self.file));
        let edges = edges.into_iter().map(|edge| Edge { passed: edge.passed.and(&before), ..edge });
        let label =
            self.key_of(node).map_or("a procedure".into(), |key| format!("the procedure `{key}`"));
        let router = self.machine.intern(Value::Made { frame: self.frame, node });
        let (place, line) = (self.place(router, Vec::new()), self.line);
        let routes = &mut self.machine.routers.routes;
        routes.push(Route { place, method: "all", label, line, edges: edges.collect() });
        let route = routes.len() - 1;
        self.edge(To::Route(route), passed.clone());
    }

    fn before_procedure(&mut self, mut builder: ValueId) -> Passed {
        let machine = &mut *self.machine;
        let (given, mut passed) =
            (Arguments::of(vec![machine.request(Request::default())]), Passed::NOTHING);
        for _ in 0..MOST_LINKS {
            passed = passed.and(&machine.guards_of(builder));
            let Some((callee, site)) = machine.maker(builder) else { break };
            let Value::Part { of, name } = *machine.get(callee) else { break };
            if name == "use" {
                let middleware = machine.arguments(site).at(0);
                for guard in machine.wrapped(middleware).into_iter().chain([middleware]) {
                    passed = passed.and(&machine.guards_of(guard));
                }
                let next = at_next(&machine.trial(middleware, &given, Some(self.file)).1);
                if next.is_reached() {
                    passed = passed.and(&next);
                }
            }
            builder = of;
        }
        passed
    }

    /// Its name in its router.
    fn key_of(&self, procedure: NodeId) -> Option<&str> {
        (procedure..self.module.nodes.len() as NodeId).find_map(|node| {
            let Node::Object(entries) = self.module.node(node) else { return None };
            let entry = entries.iter().find(|entry| entry.value == procedure)?;
            if let Key::Named(key) = &entry.key { Some(key.as_str()) } else { None }
        })
    }
}
