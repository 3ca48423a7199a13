use std::collections::HashMap;
use std::time::{Duration, Instant};

use uuid::Uuid;

const LIFETIME: Duration = Duration::from_secs(8 * 60 * 60);

pub struct Session {
    pub user_id: u64,
    pub expires_at: Instant,
}

#[derive(Default)]
pub struct Sessions {
    by_id: HashMap<Uuid, Session>,
}

impl Sessions {
    pub fn start(&mut self, user_id: u64) -> Uuid {
        let id = Uuid::new_v4();
        let expires_at = Instant::now() + LIFETIME;
        self.by_id.insert(id, Session { user_id, expires_at });
        id
    }

    pub fn user_for(&self, cookie: &str) -> Option<u64> {
        let id = Uuid::parse_str(cookie).ok()?;
        let session = self.by_id.get(&id)?;
        (Instant::now() < session.expires_at).then_some(session.user_id)
    }

    pub fn end(&mut self, id: Uuid) {
        self.by_id.remove(&id);
    }
}
