import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

@Suite struct TextEditorTests {
    private func randomValue(_ random: inout SeededRandom, depth: Int) -> JSON {
        let keys = ["a", "b", "é", "//"].filter { _ in random.chance(oneIn: 2) }
        return switch random.number(below: depth == 0 ? 2 : 5) {
        case 0: JSON(random.number(below: 3))
        case 1: random.pick([.null, "x, y", "/* é */"])
        case 2: JSON(elements: keys.map { _ in randomValue(&random, depth: depth - 1) })
        default: JSON(members: keys.map { (JSON($0), randomValue(&random, depth: depth - 1)) })
        }
    }

    /// With white space, comments and trailing commas anywhere that they may be.
    private func spelling(of value: JSON, _ random: inout SeededRandom) -> String {
        func gap() -> String { random.pick(["", "", " ", "\n  ", "\r\n\t", " // note, ]\n", "/* note, */"]) }
        guard value.kind == .array || value.kind == .object else { return value.description }
        var items: [String] = []
        for (key, member) in value.members {
            items.append(gap() + key.description + gap() + ":" + gap() + spelling(of: member, &random) + gap())
        }
        for element in value.elements { items.append(gap() + spelling(of: element, &random) + gap()) }
        let ending = !items.isEmpty && random.chance(oneIn: 3) ? "," : ""
        return value.bytes.prefix(1).text + items.joined(separator: ",") + ending + gap() + value.bytes.suffix(1).text
    }

    @Test(arguments: 1...4)
    func anyValueCanBeRewrittenInAnySpelling(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        for _ in 0..<300 {
            let (old, new) = (randomValue(&random, depth: 3), randomValue(&random, depth: 3))
            let text = "[ /* before */ \(spelling(of: old, &random)), 1.50 ] // after"
            for wanted in [old, new] {
                var editor = TextEditor(Bytes(text.utf8))
                let list = try #require(try editor.text.container(in: editor.text.wholeRange))
                try editor.rewrite(list.items[0], of: list, to: wanted)
                let bytes = try editor.finish()
                let result = bytes.text
                let read = try? SourceText(bytes).value(at: bytes.indices)
                try #require(read?.means([wanted, JSON(text: "1.5")]) == true, "\(text) to \(wanted) gave \(result)")
                try #require(
                    wanted == old
                        ? result == text : result.hasPrefix("[ /* before */ ") && result.hasSuffix(", 1.50 ] // after"))
            }
        }
    }
}
