//! Stream output (transform feedback).

use super::bindings::Vertices;
use super::{Recorder, RenderPassEncoder};
use crate::descriptor::{BufferUsage, PrimitiveTopology};
use crate::error::{Result, bail, ensure};
use crate::llgl::{Buffer, PipelineState, ffi};

/// The number that LLGL accepts and OpenGL guarantees.
const MAX_BUFFERS: usize = 4;

impl RenderPassEncoder {
    /// Begins stream output (transform feedback): draws write the bound pipeline's
    /// [outputs](crate::llgl::ShaderDescriptor::output_attribs) into `buffers`, from offset 0.
    ///
    /// Primitives that do not fit are dropped. It lasts until [`end_stream_output`](Self::end_stream_output) or the
    /// end of the pass.
    ///
    /// # Errors
    ///
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it has begun already, or unless
    ///   a graphics pipeline with such outputs is bound.
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless the buffers are distinct
    ///   [`StreamOutput`](BufferUsage::StreamOutput) buffers that match the shaders' outputs in number and stride.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for adjacency with no geometry shader.
    #[doc(alias = "transform_feedback")]
    pub fn begin_stream_output(&self, buffers: &[&Buffer]) -> Result<()> {
        use PrimitiveTopology::{LineList, PointList, TriangleList};
        let mut this = self.record_primary()?;
        this.check_not_streaming("beginning another")?;
        let streams = |pipeline: &&PipelineState| !pipeline.0.program.stream_outputs.is_empty();
        let Some(pipeline) = this.bound.pipeline.as_ref().filter(streams) else {
            bail!(InvalidOperation, "no pipeline with outputs to stream is bound");
        };
        let output = pipeline.0.output;
        ensure!(
            [PointList, LineList, TriangleList].contains(&output),
            Unsupported,
            "a {output:?} cannot be streamed out without a geometry shader"
        );
        let stride = |(index, buffer): (i32, &&Buffer)| match &buffer.descriptor().usage {
            BufferUsage::StreamOutput(format) => Ok([index, format.stride_bytes as i32]),
            _ => bail!(InvalidArgument, "{buffer:?} is not a StreamOutput buffer"),
        };
        let given = (0..).zip(buffers).map(stride).collect::<Result<Vec<_>>>()?;
        let wanted = &pipeline.0.program.stream_outputs;
        ensure!(
            given.len() <= MAX_BUFFERS
                && given.len() == wanted.len()
                && wanted.iter().all(|w| given.contains(w)),
            InvalidArgument,
            "the shaders write buffers of [index, stride] {wanted:?}, but were given {given:?}"
        );
        let repeats = (1..buffers.len()).any(|index| buffers[..index].contains(&buffers[index]));
        ensure!(!repeats, InvalidArgument, "stream output has one buffer twice");

        let raw: Vec<_> = buffers.iter().map(|buffer| buffer.raw()).collect();
        // SAFETY: these are 1 to 4 stream-output buffers, which are held, as the pipelines are.
        unsafe {
            let placeholder = pipeline.0.stream_pipeline.as_ref();
            placeholder.inspect(|object| ffi::set_pipeline_state(this.raw(), object.raw()));
            ffi::begin_stream_output(this.raw(), raw.as_ptr(), raw.len() as u32);
            if placeholder.is_some() {
                this.apply_pipeline();
                this.apply_resources();
            }
        }
        buffers.iter().for_each(|&buffer| this.keep(buffer));
        this.stream_outputs.extend(buffers.iter().copied().cloned());
        if this.live {
            this.context().streaming_out.set(true);
        }
        Ok(())
    }

    /// Ends stream output.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it has not begun.
    pub fn end_stream_output(&self) -> Result<()> {
        let mut this = self.record()?;
        ensure!(
            !this.stream_outputs.is_empty(),
            InvalidOperation,
            "there is no stream output to end"
        );
        this.end_stream_output();
        Ok(())
    }

    /// Draws as many vertices of the bound vertex buffer as stream output last wrote to it.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw), and [`InvalidOperation`](crate::ErrorKind::InvalidOperation) unless a single
    /// vertex buffer is bound, and it has been the first target of a stream output.
    pub fn draw_stream_output(&self) -> Result<()> {
        let mut this = self.record()?;
        this.check_draw(&(0..0), &(0..0))?;
        let is_counted =
            |buffer: &Buffer| buffer.0.counted.get() || this.recording.counted.contains(buffer);
        ensure!(
            matches!(&this.bound.vertices, Some(Vertices::Buffer(buffer)) if is_counted(buffer)),
            InvalidOperation,
            "the vertex buffer must have been the first target of a stream output"
        );
        this.record_storage_barriers();
        // SAFETY: OpenGL counts only vertices that fitted into the buffer. They were written with its own stride,
        // which contains all of its attributes.
        unsafe { ffi::draw_stream_output(this.raw()) };
        this.note_stores();
        Ok(())
    }
}

impl Recorder {
    #[inline]
    pub(super) fn check_not_streaming(&self, action: &str) -> Result<()> {
        ensure!(
            self.stream_outputs.is_empty(),
            InvalidOperation,
            "end the stream output before {action}"
        );
        Ok(())
    }

    pub(super) fn end_stream_output(&mut self) {
        let Some(first) = self.stream_outputs.first().cloned() else { return };
        // SAFETY: the buffer is recording, and streaming out.
        unsafe { ffi::end_stream_output(self.raw()) };
        self.stream_outputs.clear();
        if self.live {
            self.context().streaming_out.set(false);
            first.0.counted.set(true);
        } else {
            self.recording.counted.push(first);
        }
    }
}
