//! A command buffer between the device and the driver, which batches uploads and merges draws.
//!
//! A draw from a slice needs its vertices in a GPU buffer, and an upload for each small draw is slow. So draws and
//! state changes are recorded here as commands, and their data is appended to a staging copy of a ring buffer
//! (`rings`). A flush uploads each ring once, and then replays the commands. A draw that is being recorded may
//! merge with the previous one, by extending its vertex or instance range. A small write to a buffer that a
//! recorded draw has yet to read is deferred too (`refills`), so that rewriting one buffer for each draw needs no
//! flush.
//!
//! Nothing is ever reordered. The only way to the driver's other ordered calls is [`Backlog::flushed`],
//! which flushes first, so results are as if all had run in call order. Every command has been validated
//! before it is recorded, so a bad call fails at that call and not at the flush.

mod refills;
mod rings;

use std::ops::Range;

use self::refills::Refills;
pub(super) use self::rings::BufferKind;
use self::rings::Ring;
use super::FrameStatistics;
use super::handle::ReleaseQueue;
use crate::descriptor::{Scissor, Viewport};
use crate::driver::{Draw, Driver, Id, MultiDraw};
use crate::error::Result;

/// The backlog flushes when it reaches either limit, so that it fits the CPU cache and the GPU is kept busy.
const MAX_COMMANDS: usize = 4096;
const MAX_WORDS: usize = 1 << 16;
/// With thousands of meshes, their buffer objects miss the CPU cache. Prefetching this many at a time overlaps the
/// misses.
const PREFETCHED_COMMANDS: usize = 64;

/// A driver call that changes the state for later draws.
pub(super) enum State {
    Pipeline(Id),
    StencilReference(u8),
    BlendFactor([f32; 4]),
    Viewport(Viewport),
    Scissor(Scissor),
    ConstantBuffer(usize, Id),
    /// The index, the texture and the sampler.
    Texture(usize, Id, Id),
}

/// The ranges index the backlog's `words`.
enum Command {
    Set(State),
    Uniform(usize, Range<usize>),
    WriteBlock(Id, Range<usize>),
    Draw(Draw),
    MultiDraw(MultiDraw),
}

/// How a draw may merge with the previous one, if no state has changed between them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Merge {
    Never,
    /// Merges if the vertex or index ranges are contiguous. Valid only for a list topology with one instance.
    Range,
    /// Merges if the vertex ranges are equal and the instance ranges are contiguous.
    Instances,
}

pub(super) struct Backlog {
    driver: Box<dyn Driver>,
    queue: ReleaseQueue,
    commands: Vec<Command>,
    words: Vec<u32>,
    rings: Vec<Ring>,
    refills: Refills,
    /// Indexed by buffer number: the value of `flushes` when a draw last read that buffer.
    read_at: Vec<u64>,
    /// Whether any recorded draw reads a user's buffer.
    reads_buffers: bool,
    flushes: u64,
    writes: u64,
    follows_draw: bool,
    /// The statistics of the current frame so far.
    pub frame: FrameStatistics,
}

impl Backlog {
    pub fn new(driver: Box<dyn Driver>, queue: ReleaseQueue) -> Self {
        Self {
            driver,
            queue,
            commands: Vec::with_capacity(MAX_COMMANDS),
            words: Vec::with_capacity(MAX_WORDS),
            rings: Vec::new(),
            refills: Refills::default(),
            read_at: Vec::new(),
            reads_buffers: false,
            flushes: 1,
            writes: 0,
            follows_draw: false,
            frame: FrameStatistics::default(),
        }
    }

    /// The driver, for read-only queries.
    pub fn driver(&self) -> &dyn Driver {
        &*self.driver
    }

    /// The driver without a flush, for calls that are independent of recorded work: creating an object, or reading
    /// a query that has ended.
    pub fn unordered(&mut self) -> &mut dyn Driver {
        &mut *self.driver
    }

    /// Flushes, and returns the driver.
    pub fn flushed(&mut self) -> Result<&mut dyn Driver> {
        self.flush().map(|()| self.unordered())
    }

    /// Runs every command, even after one has failed, and returns the first error.
    #[inline(never)]
    fn flush(&mut self) -> Result<()> {
        let Self { driver, rings, commands, words, refills, frame, reads_buffers, .. } = self;
        let driver = &mut **driver;
        let mut outcome = Ok(());
        for ring in rings {
            outcome = outcome.and(ring.upload_staged(driver, frame));
        }
        let prefetches = std::mem::take(reads_buffers) && driver.wants_prefetch();
        for chunk in commands.chunks(PREFETCHED_COMMANDS) {
            if prefetches {
                prefetch(driver, chunk);
            }
            for command in chunk {
                if let Err(error) = command.run(driver, words, frame) {
                    outcome = outcome.and(Err(error));
                }
            }
        }
        commands.clear();
        words.clear();
        self.flushes += 1;
        outcome.and(refills.commit(driver, frame))
    }

    #[inline(always)]
    fn push(&mut self, command: Command) -> Result<()> {
        if self.commands.len() == MAX_COMMANDS {
            self.flush()?;
        }
        self.follows_draw = matches!(command, Command::Draw(_));
        self.commands.push(command);
        Ok(())
    }

    fn push_words(
        &mut self,
        words: &[u32],
        command: impl FnOnce(Range<usize>) -> Command,
    ) -> Result<()> {
        if self.commands.len() == MAX_COMMANDS || self.words.len() + words.len() > MAX_WORDS {
            self.flush()?;
        }
        let start = self.words.len();
        self.words.extend_from_slice(words);
        self.push(command(start..self.words.len()))
    }

    #[inline(always)]
    pub fn set(&mut self, state: State) -> Result<()> {
        self.push(Command::Set(state))
    }

    pub fn set_uniform(&mut self, index: usize, words: &[u32]) -> Result<()> {
        self.frame.bytes_uploaded += size_of_val(words) as u64;
        self.push_words(words, |range| Command::Uniform(index, range))
    }

    /// Replaces the whole contents of a constant buffer.
    pub fn write_block(&mut self, buffer: Id, words: &[u32]) -> Result<()> {
        self.push_words(words, |range| Command::WriteBlock(buffer, range))
    }

    /// A counter that changes with each flush, and with each write to a vertex or index buffer.
    #[inline(always)]
    pub fn version(&self) -> u64 {
        self.flushes + self.writes
    }

    /// Whether no state has changed since the last draw.
    #[inline]
    pub fn follows_draw(&self) -> bool {
        self.follows_draw
    }

    /// Records a draw. Call [`note_read`](Self::note_read) afterwards for each user's buffer that it reads.
    #[inline(always)]
    pub fn draw(&mut self, draw: Draw, merge: Merge) -> Result<()> {
        self.frame.requested_draws += 1;
        if let Some(Command::Draw(last)) = self.commands.last_mut()
            && (last.vertices, last.indices) == (draw.vertices, draw.indices)
        {
            let parts = match merge {
                Merge::Range if last.instances == draw.instances => {
                    Some((&mut last.range, &draw.range))
                }
                Merge::Instances if last.range == draw.range => {
                    Some((&mut last.instances, &draw.instances))
                }
                _ => None,
            };
            if let Some((earlier, later)) =
                parts.filter(|(earlier, later)| earlier.end == later.start)
            {
                earlier.end = later.end;
                return Ok(());
            }
        }
        self.frame.draws += 1;
        self.push(Command::Draw(draw))
    }

    /// Records a multi-draw. An arena is written only after a flush, so its buffers need no `note_read`.
    pub fn multi_draw(&mut self, draws: MultiDraw) -> Result<()> {
        self.frame.requested_draws += draws.range.len() as u64;
        self.frame.draws += 1;
        self.push(Command::MultiDraw(draws))
    }

    /// Marks a vertex or index buffer as read by a recorded draw.
    #[inline]
    pub fn note_read(&mut self, buffer: Id) {
        if self.read_at.len() <= buffer.number() {
            self.read_at.resize(buffer.number() + 1, 0);
        }
        (self.read_at[buffer.number()], self.reads_buffers) = (self.flushes, true);
    }

    /// Writes a vertex or index buffer. Earlier draws keep the old data.
    pub fn write_buffer(&mut self, buffer: Id, offset_bytes: usize, data: &[u8]) -> Result<()> {
        self.writes += 1;
        if self.read_at.get(buffer.number()) == Some(&self.flushes) {
            if self.refills.defer(buffer, offset_bytes, data) {
                return Ok(());
            }
            self.flush()?;
        }
        upload(&mut *self.driver, &mut self.frame, buffer, offset_bytes, data)
    }

    /// Returns the frame's statistics and starts the next frame. The backlog must have been flushed.
    pub fn end_frame(&mut self) -> FrameStatistics {
        self.rings.iter_mut().for_each(Ring::end_frame);
        std::mem::take(&mut self.frame)
    }
}

impl Command {
    #[inline]
    fn run(
        &self,
        driver: &mut dyn Driver,
        words: &[u32],
        frame: &mut FrameStatistics,
    ) -> Result<()> {
        match *self {
            Self::Set(State::Pipeline(pipeline)) => driver.set_pipeline(pipeline),
            Self::Set(State::StencilReference(reference)) => {
                driver.set_stencil_reference(reference)
            }
            Self::Set(State::BlendFactor(factor)) => driver.set_blend_factor(factor),
            Self::Set(State::Viewport(viewport)) => driver.set_viewport(viewport),
            Self::Set(State::Scissor(scissor)) => driver.set_scissor(scissor),
            Self::Set(State::ConstantBuffer(index, buffer)) => {
                driver.set_constant_buffer(index, buffer)
            }
            Self::Set(State::Texture(index, texture, sampler)) => {
                driver.set_texture(index, texture, sampler)
            }
            Self::Uniform(index, ref range) => driver.set_uniform(index, &words[range.clone()]),
            Self::WriteBlock(buffer, ref range) => {
                upload(driver, frame, buffer, 0, bytemuck::cast_slice(&words[range.clone()]))
            }
            Self::Draw(ref draw) => driver.draw(draw),
            Self::MultiDraw(ref draws) => driver.multi_draw(draws),
        }
    }
}

fn prefetch(driver: &dyn Driver, commands: &[Command]) {
    let mut last = None;
    for command in commands {
        if let Command::Draw(draw) = command
            && last.replace(draw.vertices) != Some(draw.vertices)
        {
            driver.prefetch(draw);
        }
    }
}

fn upload(
    driver: &mut dyn Driver,
    frame: &mut FrameStatistics,
    buffer: Id,
    offset_bytes: usize,
    data: &[u8],
) -> Result<()> {
    frame.count_upload(data.len());
    driver.write_buffer(buffer, offset_bytes, data)
}
