import SeedbedBase
import SeedbedSchema
import TestSupport
import Testing

@Suite struct LanguageTests {
    func compare(_ left: String, _ right: String, in language: Language) -> Int {
        Bytes(left.utf8).withView { left in Bytes(right.utf8).withView { language.compare(left, $0) } }
    }

    @Test(arguments: [0, 20, 300])
    func aLaterLetterCountsBeforeAnEarlierCapital(wordCount: Int) throws {
        let english = try #require(Language(tag: "en".utf8))
        let words = String(repeating: "word ", count: wordCount)
        #expect(compare("Ax \(words)a", "ax \(words)b", in: english) < 0)
    }

    /// Sorts and searches in columns depend on this.
    @Test(arguments: ["en", "sv", "cs", "th", "fr-CA"])
    func theOrderNeverContradictsItself(tag: String) throws {
        let language = try #require(Language(tag: tag.utf8))
        var random = SeededRandom(seed: 3)
        let texts = (0..<120).map { _ in
            random.pick(["ax", "aX", "Ax", "a-x", "áx", "åx", "ch", "cH", "c"])
                + String(repeating: " word", count: random.pick([0, 1, 12, 13, 30, 250]))
                + random.pick(["", "a", "b", "B", "h", "é"])
        }
        let sorted = texts.sorted { compare($0, $1, in: language) < 0 }
        let contradictions = sorted.indices.filter { index in
            sorted[index...].contains { compare(sorted[index], $0, in: language) > 0 }
        }
        #expect(contradictions == [])
    }
}
