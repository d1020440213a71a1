//! A cache of folder listings, each valid until its folder changes.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::choice::folded;
use super::folder::stored_name;
use crate::platform::files::FileStamp;

/// A folder that keeps changing is listed this many times. After that, each lookup earns `NAMES_PER_LOOKUP` entries
/// of listing.
const FREE_READS: usize = 8;
const NAMES_PER_LOOKUP: usize = 16;

#[derive(Default)]
pub(super) struct Listings(Mutex<HashMap<PathBuf, Listing>>);

#[derive(Default)]
struct Listing {
    /// The entries by case-folded name.
    names: HashMap<String, Vec<OsString>>,
    /// The folder's stamp when it was read, and when that stamp was first seen.
    stamp: Option<(FileStamp, Instant)>,
    /// Whether the stamp is old enough that any later change must produce a different one.
    is_settled: bool,
    lookups: usize,
    names_read: usize,
}

impl Listings {
    /// The entries of `folder` that match any of `spellings` case-insensitively and pass `is_wanted`, sorted.
    pub fn matching(
        &self,
        folder: &Path,
        spellings: &[OsString],
        is_wanted: impl Fn(&OsStr) -> bool,
    ) -> io::Result<Vec<OsString>> {
        let stamp = FileStamp::of(folder)?;
        let mut listings = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let listing = listings.entry(folder.to_owned()).or_default();
        listing.lookups += 1;
        if !listing.is_settled || listing.stamp.is_none_or(|(known, _)| known != stamp) {
            // A game that writes a file before each load must not have the whole folder read each time.
            if listing.is_over_budget() {
                let guesses: Vec<OsString> =
                    spellings.iter().filter_map(|name| stored_name(folder, name)).collect();
                let found = listing.matching(spellings, &guesses, &is_wanted);
                if !found.is_empty() {
                    return Ok(found);
                }
            }
            listing.read(folder, stamp)?;
        }
        Ok(listing.matching(spellings, &[], &is_wanted))
    }
}

impl Listing {
    fn is_over_budget(&self) -> bool {
        self.names_read > FREE_READS * self.names.len() + NAMES_PER_LOOKUP * self.lookups
    }

    fn read(&mut self, folder: &Path, stamp: FileStamp) -> io::Result<()> {
        let same = self.stamp.filter(|(known, _)| *known == stamp);
        let first_seen = same.map_or_else(Instant::now, |(_, seen)| seen);
        // The folder's time may be ahead of our clock.
        let age = stamp.modified.elapsed().unwrap_or_default().max(first_seen.elapsed());
        let mut names: HashMap<String, Vec<OsString>> = HashMap::with_capacity(self.names.len());
        for entry in folder.read_dir()? {
            let name = entry?.file_name();
            names.entry(folded(&name)).or_default().push(name);
        }
        self.names_read += names.len();
        (self.names, self.stamp) = (names, Some((stamp, first_seen)));
        self.is_settled = age > stamp.resolution();
        Ok(())
    }

    /// `guesses` are tested even though they are not in the listing.
    fn matching(
        &self,
        spellings: &[OsString],
        guesses: &[OsString],
        is_wanted: impl Fn(&OsStr) -> bool,
    ) -> Vec<OsString> {
        let listed = spellings.iter().filter_map(|name| self.names.get(&folded(name))).flatten();
        let mut found: Vec<OsString> =
            listed.chain(guesses).filter(|name| is_wanted(name)).cloned().collect();
        found.sort();
        found.dedup();
        found
    }
}
