"""An interpreter of as much PTX as clang makes of the tensor kernel, with all threads in NumPy.

It knows nothing of irises. It fails on an access that is out of bounds or misaligned, on a warp
that is split at `mma`, and on an instruction that it does not know. Memory starts as junk, and an
approximate reciprocal is off by an ulp at random, as a GPU's may be.
"""

import re
from dataclasses import dataclass

import numpy as np

WARP = 32
MMA = "mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc"
REGION_BITS = 28  # an address is the number of a region of memory, then the offset within it
TYPES = {"s32": np.int32, "s64": np.int64, "f32": np.float32, "u64": np.uint64, "b64": np.uint64}
TYPES |= {"u32": np.uint32, "b32": np.uint32, "pred": np.uint32}
OPERATIONS = {
    "mov": lambda a: a,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "mad": lambda a, b, c: a * b + c,
    "div": np.floor_divide,  # only of unsigned numbers, and so is rem
    "rem": np.remainder,
    "neg": np.negative,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "not": np.invert,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "bfe": lambda a, first, bits: a >> first & ~(~(a * 0) << bits),
    "selp": lambda a, b, condition: np.where(condition, a, b),
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


@dataclass
class Local:
    """A kernel's argument that stands for this many bytes of each work-group's local memory."""

    size: int


def fragments():
    """Where the registers of a warp lie in the matrices, from the PTX manual's "Matrix Fragments
    for mma.m16n8k256". Each is [lane][register], as an index of row * 8 + 32-bit word of A or B, or
    of row * 8 + column of C."""
    lane, register = np.ogrid[:WARP, :4]
    group, in_group = lane // 4, lane % 4
    a = (group + register % 2 * 8) * 8 + in_group + register // 2 * 4
    b = group * 8 + in_group + register[:, :2] * 4
    c = (group + register // 2 * 8) * 8 + in_group * 2 + register % 2
    return a.ravel(), b.ravel(), c.ravel()


A_PLACES, B_PLACES, C_PLACES = fragments()


def bit_matrix(registers, places):
    words = np.stack(registers, axis=1).reshape(-1, len(places))[:, np.argsort(places)]
    bits = np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=1)
    return bits.reshape(len(words), -1, 256).astype(np.float32)


def parse(ptx, kernel):
    """The kernel's instructions, as (guard, name, operands), and the places of its labels."""
    body = ptx.split(f".entry {kernel}(")[1].split("\n{", 1)[1].split("\n}")[0]
    code, labels = [], {}
    for line in re.sub(r"//.*", "", body).split("\n"):
        if label := re.fullmatch(r"(\S+):\s*", line):
            labels[label[1]] = len(code)
        elif found := re.fullmatch(r"\s*(?:@(\S+)\s+)?([a-z][\w.]*)(.*);\s*", line):
            code.append((found[1], found[2], re.findall(r"\[.*?\]|[^\s,{}]+", found[3])))
    return code, labels


class Launch:
    """An argument is an array for a buffer, bytes for a struct or number, or a Local."""

    def __init__(self, ptx, kernel, groups, group_size, arguments):
        self.code, self.labels = parse(ptx, kernel)
        self.threads, self.group_size = groups * group_size, group_size
        self.random = np.random.default_rng(0)
        self.regions, self.values = [], {}
        group, item = np.divmod(np.arange(self.threads, dtype=np.uint64), np.uint64(group_size))
        self.values |= {"%tid.x": item, "%ctaid.x": group, "%ntid.x": self.constant(group_size)}
        self.group = group.astype(int)
        for number, argument in enumerate(arguments):
            if isinstance(argument, Local):
                argument = self.map(np.full((groups, argument.size), 0xAB, np.uint8)).tobytes()
            elif isinstance(argument, np.ndarray):
                argument = self.map(argument.reshape(1, -1).view(np.uint8)).tobytes()
            address = self.map(np.frombuffer(argument, np.uint8).reshape(1, -1))
            self.values[f"{kernel}_param_{number}"] = np.full(self.threads, address)

    def map(self, memory):
        self.regions.append(memory)
        return np.uint64(len(self.regions) << REGION_BITS)

    def constant(self, number):
        return np.full(self.threads, number % 2**64, np.uint64)

    def get(self, operand, kind="u64"):
        if operand not in self.values:
            if operand[0] == "[":
                base, _, offset = operand[1:-1].partition("+")
                return self.get(base) + self.constant(int(offset or 0))
            # A float is written as 0f and its bits. A register starts as junk.
            number = 0xBAD if operand[0] == "%" else int(operand.replace("0f", "0x", 1), 0)
            self.values[operand] = self.constant(number)
        value = self.values[operand]
        return (value if kind.endswith("64") else value.astype(np.uint32)).view(TYPES[kind])

    def put(self, register, value):
        value = value.view(np.uint32) if value.dtype.itemsize == 4 else value
        everyone = self.get(register).copy()
        np.copyto(everyone, value, where=self.active, casting="unsafe")
        self.values[register] = everyone

    def access(self, name, operands):
        operation, space, *_, kind = name.split(".")
        size = int(kind[1:]) // 8
        registers = [operand for operand in operands if operand[0] != "["]
        address = self.get(next(operand for operand in operands if operand[0] == "["))
        regions, offset = np.divmod(address[self.active].astype(int), 1 << REGION_BITS)
        assert (regions == regions[0]).all() and regions[0] > 0, f"{name} is out of bounds"
        assert not (offset % (size * (4 if ".v4." in name else 1))).any(), f"{name} is misaligned"
        memory = self.regions[regions[0] - 1].view(f"u{size}")
        row, at = self.group[self.active] * (space == "shared"), offset // size
        if operation == "st":
            for step, register in enumerate(registers):
                memory[row, at + step] = self.get(register)[self.active]
            return
        loaded = np.zeros(self.threads, np.uint64)
        if operation == "ld":
            for step, register in enumerate(registers):
                loaded[self.active] = memory[row, at + step]
                self.put(register, loaded)
            return
        assert name.endswith(".add.u32"), name
        added = self.get(registers[1], "u32")
        for thread, *place in zip(np.flatnonzero(self.active), row, at, strict=True):
            loaded[thread] = memory[tuple(place)]
            memory[tuple(place)] += added[thread]
        self.put(registers[0], loaded)

    def multiply(self, operands):
        a, b, c = (
            [self.get(operand, "u32") for operand in part]
            for part in (operands[4:8], operands[8:10], operands[10:])
        )
        product = bit_matrix(a, A_PLACES) @ bit_matrix(b, B_PLACES).transpose(0, 2, 1)
        sums = product.reshape(-1, 128)[:, C_PLACES].reshape(-1, 4).astype(np.uint32)
        for i, register in enumerate(operands[:4]):
            self.put(register, c[i] + sums[:, i])

    def compute(self, name, operands):
        operation, *modes, kind = name.split(".")
        values = [self.get(operand, kind) for operand in operands]
        if "wide" in modes:
            values = [value.astype(np.int64) for value in values]
        if operation == "cvt":
            return values[0].astype(TYPES[modes[-1]])
        if operation == "rcp":
            error = self.random.integers(-1, 2, self.threads, np.int32)
            return (np.float32(1) / values[0]).view(np.int32) + error
        assert "hi" not in modes and not (operation in ("div", "rem", "bfe") and kind[0] == "s")
        result = OPERATIONS[modes[0] if operation == "setp" else operation](*values)
        return result & 1 if kind == "pred" else result

    def run(self):
        """The threads furthest behind go first, and wait at `mma` and `bar` until all others do."""
        end = len(self.code)
        waits = np.array([(name == MMA) + 2 * name.startswith("bar") for _, name, _ in self.code])
        turn = np.append(waits * end + np.arange(end), 3 * end)
        place = np.zeros(self.threads, int)
        while (at := place[turn[place].argmin()]) < end:
            guard, name, operands = self.code[at]
            self.active = place == at
            place += self.active
            if guard:
                self.active &= (self.get(guard.lstrip("!")) != 0) != guard.startswith("!")
            if waits[at]:
                together = self.active.reshape(-1, WARP if name == MMA else self.group_size)
                assert (together.all(1) == together.any(1)).all(), f"threads are split at {name}"
            if not self.active.any() or name.startswith("bar"):
                continue
            if name == "ret" or name.startswith("bra"):
                place[self.active] = self.labels[operands[0]] if operands else end
            elif name == MMA:
                self.multiply(operands)
            elif name.split(".")[0] in ("ld", "st", "atom"):
                self.access(name, operands)
            else:
                with np.errstate(all="ignore"):
                    self.put(operands[0], self.compute(name, operands[1:]))
