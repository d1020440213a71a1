//! Decodes buffer views that meshoptimizer has compressed.

use meshoptimizer_rs::{Error as Failure, Limits, Workspace, codec};

use super::document::Document;
use super::fields::Fields;
use crate::error::{Result, bail, ensure, error};
use crate::fallible::try_zeroed;

type Decoder = fn(&mut [u8], usize, usize, &[u8], &mut Workspace) -> Result<(), Failure>;
type Filter = fn(&mut [u8], usize, usize, &mut Workspace) -> Result<(), Failure>;

impl Document<'_> {
    /// Decompresses a buffer view of `length` bytes.
    pub(super) fn unpack(&self, packed: Fields<'_>, length: usize) -> Result<Vec<u8>> {
        let number = |key: &str| packed.required_index(key);
        let start = packed.index("byteOffset")?.unwrap_or(0);
        let source = self.stored(number("buffer")?, start, number("byteLength")?)?;
        let (count, stride) = (number("count")?, number("byteStride")?);
        ensure!(
            count.checked_mul(stride) == Some(length),
            Content,
            "meshopt declares {count} elements of {stride} bytes, but it has {length}"
        );
        let decode: Decoder = match packed.text("mode")?.unwrap_or_default() {
            "ATTRIBUTES" => codec::decode_vertex_buffer_into,
            "TRIANGLES" => codec::decode_index_buffer_into,
            "INDICES" => codec::decode_index_sequence_into,
            mode => bail!(Content, "its mode {mode:?} is not one that meshopt defines"),
        };
        let filter: Filter = match packed.text("filter")?.unwrap_or("NONE") {
            "NONE" => |_, _, _, _| Ok(()),
            "OCTAHEDRAL" => codec::decode_filter_oct,
            "QUATERNION" => codec::decode_filter_quat,
            "EXPONENTIAL" => codec::decode_filter_exp,
            "COLOR" => codec::decode_filter_color,
            filter => bail!(Content, "its filter {filter:?} is not one that meshopt defines"),
        };
        self.spend::<u8>(length)?;
        let mut bytes: Vec<u8> = try_zeroed(length)?;
        let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
        decode(&mut bytes, count, stride, source, workspace)
            .and_then(|()| filter(&mut bytes, count, stride, workspace))
            .map_err(|e| {
                error!(Content, "its meshopt data is truncated or damaged: {e}").caused_by(e)
            })?;
        Ok(bytes)
    }
}
