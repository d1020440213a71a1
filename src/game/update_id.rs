//! Lets a draw tell whether another update has begun.

use std::rc::{Rc, Weak};

/// Identifies one call of [`Game::update`](super::Game::update), from
/// [`Context::update_id`](super::Context::update_id).
///
/// With [`TimeStep::Interpolated`](super::TimeStep::Interpolated), several draws can follow one update. An
/// immediate-mode UI keeps this with its output, and draws that output until the next update begins.
#[derive(Clone, Debug)]
pub struct UpdateId(Weak<()>);

impl UpdateId {
    /// Whether no later update has begun.
    pub fn is_latest(&self) -> bool {
        self.0.strong_count() > 0
    }
}

/// Hands out the ids of the latest update.
#[derive(Debug, Default)]
pub(super) struct LatestUpdate(Rc<()>);

impl LatestUpdate {
    pub fn id(&self) -> UpdateId {
        UpdateId(Rc::downgrade(&self.0))
    }

    /// Allocates only if an id of the last update is still kept.
    pub fn advance(&mut self) {
        if Rc::weak_count(&self.0) > 0 {
            self.0 = Rc::default();
        }
    }
}
