import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import TestSupport
import Testing

@Suite struct JSONTests {
    /// A document as it might be typed, and its compact form.
    func generate(_ random: inout SeededRandom, depth: Int = 0) -> (typed: String, compact: String) {
        let space = random.pick(["", "", " ", "\r\n\t"])
        let pieces = [
            ("a", "a"), ("é", "é"), (#"\u00e9"#, "é"), (#"\ud83c\udf31"#, "🌱"), (#"\/"#, "/"), (#"\""#, #"\""#),
            (#"\\"#, #"\\"#),
            (#"\u000A"#, #"\n"#), (#"\u0001"#, #"\u0001"#), ("],{", "],{"),
        ]
        switch random.number(below: depth > 3 ? 2 : 4) {
        case 0:
            let scalar = random.pick(["0", "-1.50", "2e3", "1E-2", "true", "false", "null"])
            return (space + scalar, scalar)
        case 1:
            let chosen = (0..<random.number(below: 4)).map { _ in random.pick(pieces) }
            return ("\"\(chosen.map(\.0).joined())\"\(space)", "\"\(chosen.map(\.1).joined())\"")
        case let kind:
            let (open, close) = kind == 2 ? ("[", "]") : ("{", "}")
            let parts = (0..<random.number(below: 4)).map {
                (key: kind == 2 ? "" : "\"k\(9 - $0)\":", value: generate(&random, depth: depth + 1))
            }
            return (
                open + parts.map { space + $0.key + $0.value.typed }.joined(separator: ",") + space + close,
                open + parts.map { $0.key + $0.value.compact }.joined(separator: ",") + close
            )
        }
    }

    func rebuilt(_ value: JSON) -> JSON {
        switch value.kind {
        case .object: JSON(members: value.members.map { ($0.key, rebuilt(value[$0.key] ?? .null)) })
        case .array: JSON(elements: value.elements.map(rebuilt))
        case .string: JSON(utf8: value.utf8)
        default: value
        }
    }

    func foundation(_ bytes: some Sequence<UInt8>) throws -> Data {
        let value = try JSONSerialization.jsonObject(with: Data(bytes), options: .fragmentsAllowed)
        return try JSONSerialization.data(withJSONObject: value, options: [.sortedKeys, .fragmentsAllowed])
    }

    @Test func keyIsFoundAtItsOwnLevelAndNeverInsideText() {
        var random = SeededRandom(seed: 4)
        let keys: [JSON] = ["a", "ab", "b", ":", ",", "", "a\"", "\"a", "x,\"a", "longer than a word", "{"]
        func object(depth: Int) -> [JSON.Member] {
            keys.shuffled(using: &random).prefix(random.number(below: 8)).map { key in
                let nested = JSON(members: depth < 2 && random.chance(oneIn: 2) ? object(depth: depth + 1) : [])
                let values: [JSON] = [
                    JSON(7), .null, "a,", #","a":1"#, "\\", ["b", "a"], JSON(nested.description), nested,
                ]
                return (key, random.pick(values))
            }
        }
        for _ in 0..<3000 {
            let members = object(depth: 0)
            let text = JSON(members: members)
            #expect(keys.allSatisfy { key in text[key] == members.first { $0.key == key }?.value }, "\(text)")
        }
    }

    @Test func readerAgreesWithFoundationHoweverTheFileIsSplit() throws {
        var random = SeededRandom(seed: 1)
        for _ in 0..<1000 {
            let (typed, compact) = generate(&random)
            let (bytes, step) = (Bytes(typed.utf8), 1 + random.number(below: 7))
            var reader = try JSONReader(file: { offset, _ in Bytes(bytes.dropFirst(offset).prefix(step)) })
            let value = try reader.value()
            try #require(value.bytes.elementsEqual(compact.utf8), "\(typed)")
            try #require(rebuilt(value) == value, "\(typed)")
            try #require(try foundation(value.bytes) == foundation(bytes), "\(typed)")
        }
    }

    @Test func damagedTextIsRefusedOrIsJSONToFoundationToo() throws {
        var random = SeededRandom(seed: 2)
        var refused = 0
        for _ in 0..<3000 {
            var bytes = Bytes(generate(&random).typed.utf8)
            bytes[random.number(below: bytes.count)] = random.pick(
                Bytes(#"{}[]",:\0 u-"#.utf8) + [0, 0xC3, 0xED, 0xFF])
            _ = rebuilt(JSON(trusting: bytes[...]))
            guard (try? JSON(parsing: bytes)) == nil else {
                #expect(throws: Never.self, "\(bytes.text)") { try foundation(bytes) }
                continue
            }
            refused += 1
        }
        #expect(refused > 1500)
    }

    @Test func numbersCompareExactly() throws {
        let rising = [
            ["-1e400"], ["-9007199254740993"], ["-9007199254740992"], ["-10", "-1e1"], ["-1.5"], ["-1"], ["-1e-200"],
            ["0", "-0.0", "0e9"],
            ["1e-400"], ["1e-128"], ["0.01", "1E-2"], ["0.10", "0.1"], ["1", "1.0", "10e-1"], ["1.01"], ["9"], ["10"],
            ["1e126"], ["1e127"], ["2e+400"],
        ]
        let numbers = try rising.enumerated().flatMap { rank, texts in
            try texts.map { (rank, Number(try JSON(text: $0))) }
        }
        for (rank, number) in numbers {
            #expect(numbers.allSatisfy { ($0.0 < rank) == ($0.1 < number) && ($0.0 == rank) == ($0.1 == number) })
        }
        let integers = try ["1.0", "-1e2", "9223372036854775807", "9223372036854775808", "0.5", "-1.5", "1e400"].map {
            Number(try JSON(text: $0)).isInteger
        }
        #expect(integers == [true, true, true, false, false, false, false])
    }

    @Test(arguments: [
        (#"{"a":1,"b":2}"#, #"{"c":3,"a":null,"b":4}"#, #"{"b":4,"c":3}"#),
        (#"{"a":[1]}"#, #"{"a":[null]}"#, #"{"a":[null]}"#),
        (#"{"a":{"x":1,"y":null}}"#, #"{"a":{"x":null,"z":{"n":null}}}"#, #"{"a":{"y":null,"z":{}}}"#),
        ("[1]", #"{"a":1}"#, #"{"a":1}"#),
    ])
    func mergePatch(target: String, patch: String, result: String) throws {
        #expect(try JSON(text: target).patched(with: JSON(text: patch)).description == result)
    }

    /// An emoji sends the whole text to Foundation, whose folding is part of the store format.
    @Test func textFoldsCharacterByCharacterAsItDoesWhole() {
        func folded(_ text: String) -> Bytes { Bytes(folding: ByteSlice(text.utf8)) }
        var random = SeededRandom(seed: 5)
        let scalars = (0x80..<0x10000).compactMap(Unicode.Scalar.init)
        let texts =
            scalars.map { "A\($0)b\($0)\($0)" }
            + (0..<20_000).map { _ in
                (0..<4).map { _ in String(scalars[random.number(below: random.pick([0x500, 0x3500]))]) }.joined()
            }
        #expect(texts.filter { folded($0) + " 🌱".utf8 != folded($0 + " 🌱") }.prefix(5) == [])
        #expect(folded("Łódź Straße Re\u{301}union ΆΣ").text == "lodz strasse reunion ασ")
    }

    @Test func timestampsRoundTripAndImpossibleOnesAreRefused() {
        var random = SeededRandom(seed: 3)
        for _ in 0..<2000 {
            let seconds = Int.random(in: Timestamp.range, using: &random)
            #expect(Bytes(Timestamp(seconds: seconds).text.utf8).withView(Timestamp.init)?.seconds == seconds)
        }
        #expect(ByteSlice("1970-01-01t01:00:00.250-01:30".utf8).withView(Timestamp.init)?.seconds == 9000)
        for bad in [
            "2027-02-29T00:00:00Z", "2027-01-02T24:00:00Z", "2027-01-02T09:30:00", "2027-01-02T09:30:00.Z",
            "0000-01-01T00:00:00+01:00",
        ] {
            #expect(ByteSlice(bad.utf8).withView(Timestamp.init) == nil, "\(bad)")
        }
    }
}
