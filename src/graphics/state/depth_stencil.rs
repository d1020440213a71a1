//! The depth and stencil tests.

use crate::descriptor::{
    CompareOp, DepthDescriptor, StencilDescriptor, StencilFaceDescriptor, StencilOp,
};
use crate::error::Result;
use crate::graphics::{Capability, GraphicsDevice};

translated! {
    /// The comparison of a depth test, stencil test or comparison sampler. The new value is the left operand.
    CompareFunction => CompareOp {
        /// Always passes.
        Always => AlwaysPass,
        /// Never passes.
        Never => NeverPass,
        /// Passes if the new value is less than the stored one.
        Less => Less,
        /// Passes if the new value is less than or equal to the stored one.
        LessEqual => LessEqual,
        /// Passes if the values are equal.
        Equal => Equal,
        /// Passes if the new value is greater than or equal to the stored one.
        GreaterEqual => GreaterEqual,
        /// Passes if the new value is greater than the stored one.
        Greater => Greater,
        /// Passes if the values differ.
        NotEqual => NotEqual,
    }
}

translated! {
    /// An operation on the value in the stencil buffer.
    StencilOperation => StencilOp {
        /// Keeps the value.
        Keep => Keep,
        /// Sets the value to 0.
        Zero => Zero,
        /// Sets the value to the stencil reference.
        Replace => Replace,
        /// Adds 1, wrapping.
        Increment => IncWrap,
        /// Subtracts 1, wrapping.
        Decrement => DecWrap,
        /// Adds 1, clamping at 255.
        IncrementSaturation => IncClamp,
        /// Subtracts 1, clamping at 0.
        DecrementSaturation => DecClamp,
        /// Inverts every bit.
        Invert => Invert,
    }
}

settings! {
    /// The depth and stencil tests. The default is [`DEFAULT`](Self::DEFAULT).
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[repr(C)]
    DepthStencilState {
        /// Whether the depth test is enabled; on by default. With it off, depth is not written either.
        depth_buffer_enable, with_depth_buffer_enable: bool;
        /// Whether fragments that pass write their depth; on by default.
        depth_buffer_write_enable, with_depth_buffer_write_enable: bool;
        /// The depth comparison; `LessEqual` by default.
        depth_buffer_function, with_depth_buffer_function: CompareFunction;
        /// Whether the stencil test is enabled; off by default. Needs [`Capability::StencilBuffer`].
        stencil_enable, with_stencil_enable: bool;
        /// The comparison of the stencil reference with the stored value; `Always` by default.
        stencil_function, with_stencil_function: CompareFunction;
        /// The stencil operation when both the stencil and depth tests pass; `Keep` by default.
        stencil_pass, with_stencil_pass: StencilOperation;
        /// The stencil operation when the stencil test fails; `Keep` by default.
        stencil_fail, with_stencil_fail: StencilOperation;
        /// The stencil operation when the stencil test passes and the depth test fails; `Keep` by default.
        stencil_depth_buffer_fail, with_stencil_depth_buffer_fail: StencilOperation;
        /// Whether counter-clockwise triangles use the `counter_clockwise_` settings; off by default.
        two_sided_stencil_mode, with_two_sided_stencil_mode: bool;
        /// As `stencil_function`, for counter-clockwise triangles.
        counter_clockwise_stencil_function, with_counter_clockwise_stencil_function: CompareFunction;
        /// As `stencil_pass`, for counter-clockwise triangles.
        counter_clockwise_stencil_pass, with_counter_clockwise_stencil_pass: StencilOperation;
        /// As `stencil_fail`, for counter-clockwise triangles.
        counter_clockwise_stencil_fail, with_counter_clockwise_stencil_fail: StencilOperation;
        /// As `stencil_depth_buffer_fail`, for counter-clockwise triangles.
        counter_clockwise_stencil_depth_buffer_fail,
            with_counter_clockwise_stencil_depth_buffer_fail: StencilOperation;
        /// The stencil read mask: the bits that are compared; 255 by default.
        stencil_mask, with_stencil_mask: u8;
        /// The stencil write mask: the bits that are written; 255 by default.
        stencil_write_mask, with_stencil_write_mask: u8;
        /// The stencil reference, which the test compares and `Replace` writes; 0 by default.
        reference_stencil, with_reference_stencil: u8;
    }
}

impl DepthStencilState {
    /// Tests and writes depth.
    pub const DEFAULT: Self = Self {
        depth_buffer_enable: true,
        depth_buffer_write_enable: true,
        depth_buffer_function: CompareFunction::LessEqual,
        stencil_enable: false,
        stencil_function: CompareFunction::Always,
        stencil_pass: StencilOperation::Keep,
        stencil_fail: StencilOperation::Keep,
        stencil_depth_buffer_fail: StencilOperation::Keep,
        two_sided_stencil_mode: false,
        counter_clockwise_stencil_function: CompareFunction::Always,
        counter_clockwise_stencil_pass: StencilOperation::Keep,
        counter_clockwise_stencil_fail: StencilOperation::Keep,
        counter_clockwise_stencil_depth_buffer_fail: StencilOperation::Keep,
        stencil_mask: u8::MAX,
        stencil_write_mask: u8::MAX,
        reference_stencil: 0,
    };
    /// Tests depth but does not write it.
    pub const DEPTH_READ: Self = Self::DEFAULT.with_depth_buffer_write_enable(false);
    /// Neither tests nor writes depth.
    pub const NONE: Self = Self::DEPTH_READ.with_depth_buffer_enable(false);

    /// A cache key of every field except the stencil reference, which is dynamic state and not part of a pipeline.
    #[inline(always)]
    pub(crate) fn key(&self) -> u128 {
        u128::from_le_bytes([
            self.depth_buffer_enable.into(),
            self.depth_buffer_write_enable.into(),
            self.depth_buffer_function as u8,
            self.stencil_enable.into(),
            self.stencil_function as u8,
            self.stencil_pass as u8,
            self.stencil_fail as u8,
            self.stencil_depth_buffer_fail as u8,
            self.two_sided_stencil_mode.into(),
            self.counter_clockwise_stencil_function as u8,
            self.counter_clockwise_stencil_pass as u8,
            self.counter_clockwise_stencil_fail as u8,
            self.counter_clockwise_stencil_depth_buffer_fail as u8,
            self.stencil_mask,
            self.stencil_write_mask,
            0,
        ])
    }

    pub(crate) fn check(&self, device: &GraphicsDevice) -> Result<()> {
        if self.stencil_enable { device.require(Capability::StencilBuffer) } else { Ok(()) }
    }

    pub(crate) fn native(&self) -> (DepthDescriptor, StencilDescriptor) {
        let depth = DepthDescriptor {
            test_enabled: self.depth_buffer_enable,
            write_enabled: self.depth_buffer_write_enable,
            compare_op: self.depth_buffer_function.native(),
        };
        let front = StencilFaceDescriptor {
            stencil_fail_op: self.stencil_fail.native(),
            depth_fail_op: self.stencil_depth_buffer_fail.native(),
            depth_pass_op: self.stencil_pass.native(),
            compare_op: self.stencil_function.native(),
            read_mask: self.stencil_mask,
            write_mask: self.stencil_write_mask,
        };
        let back = StencilFaceDescriptor {
            stencil_fail_op: self.counter_clockwise_stencil_fail.native(),
            depth_fail_op: self.counter_clockwise_stencil_depth_buffer_fail.native(),
            depth_pass_op: self.counter_clockwise_stencil_pass.native(),
            compare_op: self.counter_clockwise_stencil_function.native(),
            ..front
        };
        let back = if self.two_sided_stencil_mode { back } else { front };
        (depth, StencilDescriptor { test_enabled: self.stencil_enable, reference: 0, front, back })
    }
}

impl Default for DepthStencilState {
    fn default() -> Self {
        Self::DEFAULT
    }
}
