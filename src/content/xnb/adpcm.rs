//! Microsoft ADPCM and IMA ADPCM, the 4-bit codecs that XNA and MonoGame sounds use.
//!
//! Each block is independent, and has a header for each channel. As in XNA, an incomplete last block is dropped.

use super::sound::check_frames;
use crate::error::{Result, bail, ensure};
use crate::fallible::try_with_capacity;

/// The weights of the last two samples, in 256ths, unless the format lists its own.
const PREDICTORS: [[i16; 2]; 7] =
    [[256, 0], [512, -256], [0, 0], [192, 64], [240, 0], [460, -208], [392, -232]];
/// The multiplier on the step size, in 256ths, by the magnitude of the code.
const ADAPTATION: [i32; 9] = [230, 230, 230, 230, 307, 409, 512, 614, 768];

const IMA_STEPS: [i32; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66,
    73, 80, 88, 97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449,
    494, 544, 598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272,
    2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493,
    10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
];

fn word(bytes: &[u8], at: usize) -> i32 {
    i16::from_le_bytes([bytes[at], bytes[at + 1]]).into()
}

fn clamp_to_i16(sample: i32) -> i32 {
    sample.clamp(i16::MIN.into(), i16::MAX.into())
}

fn as_float(sample: i32) -> f32 {
    sample as f32 / 32768.0
}

/// Calls `decode` with each block's header and codes, to append its samples.
fn decode_blocks(
    data: &[u8],
    channels: usize,
    [header_bytes, block_bytes]: [usize; 2],
    mut decode: impl FnMut(&[u8], &[u8], &mut Vec<f32>) -> Result<()>,
) -> Result<Vec<f32>> {
    ensure!(
        block_bytes > header_bytes,
        Content,
        "an ADPCM block of {block_bytes} bytes has no room after its header of {header_bytes}"
    );
    // No byte decodes to more than two samples.
    check_frames(2 * data.len() / channels)?;
    let mut samples: Vec<f32> = try_with_capacity(2 * data.len())?;
    for (header, codes) in data.chunks_exact(block_bytes).map(|block| block.split_at(header_bytes))
    {
        decode(header, codes, &mut samples)?;
    }
    check_frames(samples.len() / channels).map(|()| samples)
}

/// Decodes Microsoft ADPCM. `listed` is the format's own predictor table, if it has one.
pub(super) fn microsoft(
    data: &[u8],
    channels: usize,
    block_bytes: usize,
    listed: &[u16],
) -> Result<Vec<f32>> {
    let listed: &[[i16; 2]] = bytemuck::cast_slice(listed.as_chunks::<2>().0);
    let predictors = if listed.is_empty() { &PREDICTORS[..] } else { listed };
    decode_blocks(data, channels, [7 * channels, block_bytes], |header, codes, samples| {
        let (mut weights, mut states) = ([[0; 2]; 2], [[0; 3]; 2]);
        for channel in 0..channels {
            let Some(predictor) = predictors.get(usize::from(header[channel])) else {
                bail!(Content, "the sound is damaged: a block names predictor {}", header[channel]);
            };
            weights[channel] = predictor.map(i64::from);
            states[channel] =
                [0, 1, 2].map(|field| word(header, channels + 2 * (field * channels + channel)));
        }
        for field in [2, 1] {
            samples.extend(states[..channels].iter().map(|state| as_float(state[field])));
        }
        let signed = codes.iter().flat_map(|&byte| [byte as i8 >> 4, (byte << 4) as i8 >> 4]);
        for (code, channel) in signed.map(i32::from).zip((0..channels).cycle()) {
            let ([step, last, before], [first, second]) = (states[channel], weights[channel]);
            let predicted = (i64::from(last) * first + i64::from(before) * second) / 256;
            let sample = clamp_to_i16(predicted as i32 + code * step);
            let step = (step * ADAPTATION[code.unsigned_abs() as usize] / 256).clamp(16, 1 << 20);
            states[channel] = [step, sample, last];
            samples.push(as_float(sample));
        }
        Ok(())
    })
}

/// Decodes IMA ADPCM. The channels are interleaved in groups of four bytes, low nibble first.
pub(super) fn ima(data: &[u8], channels: usize, block_bytes: usize) -> Result<Vec<f32>> {
    decode_blocks(data, channels, [4 * channels, block_bytes], |header, codes, samples| {
        let mut states = [(0, 0); 2];
        for (state, header) in states.iter_mut().zip(header.chunks_exact(4)) {
            *state = (word(header, 0), usize::from(header[2]).min(IMA_STEPS.len() - 1));
            samples.push(as_float(state.0));
        }
        for group in codes.chunks_exact(4 * channels) {
            for (frame, channel) in (0..8).flat_map(|frame| (0..channels).map(move |c| (frame, c)))
            {
                let code = group[4 * channel + frame / 2] >> (frame % 2 * 4);
                let ((sample, index), size) = (&mut states[channel], i32::from(code & 7));
                let step = IMA_STEPS[*index];
                let parts = (0..3).map(|bit| (size >> bit & 1) * (step >> (2 - bit)));
                let change = (step >> 3) + parts.sum::<i32>();
                *sample = clamp_to_i16(*sample + if code & 8 == 0 { change } else { -change });
                let moved = if size < 4 { -1 } else { 2 * (size as isize - 3) };
                *index = index.saturating_add_signed(moved).min(IMA_STEPS.len() - 1);
                samples.push(as_float(*sample));
            }
        }
        Ok(())
    })
}
