//! The best time, which is saved in the game's user data folder.

use cna_llgl::Result;
use cna_llgl::storage::Storage;

const FILE: &str = "best-time.txt";

pub struct Record {
    storage: Storage,
    pub seconds: Option<f32>,
}

impl Record {
    pub fn load(storage: Storage) -> Result<Self> {
        let bytes = storage.read(FILE)?.unwrap_or_default();
        let seconds =
            String::from_utf8_lossy(&bytes).trim().parse().ok().filter(|&seconds| seconds > 0.0);
        Ok(Self { storage, seconds })
    }

    /// Records a finishing time. The demo sets the first time to beat, and after that only the player's times count.
    pub fn offer(&mut self, seconds: f32, is_players: bool) -> Result<()> {
        if self.seconds.is_none_or(|best| is_players && seconds < best) {
            self.storage.write(FILE, seconds.to_string())?;
            self.seconds = Some(seconds);
        }
        Ok(())
    }
}
