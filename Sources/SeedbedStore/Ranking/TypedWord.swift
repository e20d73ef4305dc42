import SeedbedBase

/// One word of `suggest`, folded. It matches the words that begin with it.
///
/// A typo is a letter too many, one too few, a wrong one, or two that are swapped. A missing or wrong letter must take as
/// many bytes as the one typed there, which keeps the search within one script.
struct TypedWord {
    private static let lettersForATypo = 5

    let bytes: Bytes
    let forgivesTypo: Bool

    init(_ bytes: Bytes) {
        self.bytes = bytes
        forgivesTypo = bytes.count { !$0.isContinuation } >= Self.lettersForATypo
    }

    @inline(__always) func begins(_ word: ByteView) -> Bool { bytes.withView(word.begins) }

    func beginsWithTypo(_ whole: ByteView) -> Bool {
        bytes.withView { typed in
            var (typed, word) = (typed, whole)
            while let lead = typed.first {
                let letter: ByteView = typed.prefix(lead.lengthOfCharacter)
                let rest: ByteView = typed.dropFirst(letter.count)
                let next: ByteView = rest.prefix(rest.first?.lengthOfCharacter ?? 0)
                if word.begins(with: rest) { return true }
                if word.begins(with: next), word.dropFirst(next.count).begins(with: letter),
                    word.dropFirst(next.count + letter.count).begins(with: rest.dropFirst(next.count))
                {
                    return true
                }
                guard word.first?.lengthOfCharacter == letter.count else { return false }
                let after: ByteView = word.dropFirst(letter.count)
                if after.begins(with: rest) || after.begins(with: typed) { return true }
                guard word.begins(with: letter) else { return false }
                (typed, word) = (rest, after)
            }
            return false
        }
    }

    /// The codes of the words that it begins, among sorted ones.
    func codes(in words: Column.Texts) -> Range<Int> { bytes.withView { Branch(words).following($0).codes } }

    /// The same for `beginsWithTypo`. The ranges are in no order, and may overlap.
    func codesWithTypo(in words: Column.Texts, starts: WordStarts) -> [Range<Int>] {
        bytes.withView { typed in
            var found: [Range<Int>] = []
            var (typed, branch) = (typed, Branch(words))
            var mended: Bytes = []
            @inline(__always) func add(_ first: ByteView, _ second: ByteView, _ third: ByteView = ByteView("")) {
                guard starts.mayHave(branch.start.appending(first).appending(second).appending(third)) else { return }
                mended.removeAll(keepingCapacity: true)
                mended += first
                mended += second
                mended += third
                let codes: Range<Int> = mended.withView(branch.following).codes
                if !codes.isEmpty { found.append(codes) }
            }
            while let lead = typed.first, !branch.codes.isEmpty {
                let letter: ByteView = typed.prefix(lead.lengthOfCharacter)
                let rest: ByteView = typed.dropFirst(letter.count)
                let next: ByteView = rest.prefix(rest.first?.lengthOfCharacter ?? 0)
                add(next, rest.dropFirst(next.count))
                add(next, letter, rest.dropFirst(next.count))
                branch.forEachLetter(ofLength: letter.count) { other in
                    add(other, rest)
                    add(other, typed)
                }
                (typed, branch) = (rest, branch.following(letter))
            }
            return found
        }
    }
}

/// Those of some sorted words that share their first bytes.
private struct Branch {
    private static let asciiLetters: StaticString = "0123456789abcdefghijklmnopqrstuvwxyz"

    let words: Column.Texts
    var codes: Range<Int>
    /// How many bytes they share.
    var depth = 0
    var start = WordStarts.Start()

    init(_ words: Column.Texts) {
        self.words = words
        codes = words.indices
    }

    /// Those that go on with this text.
    func following(_ text: ByteView) -> Branch {
        func order(_ code: Int) -> Int { words[code].dropFirst(depth).order(ofStartAgainst: text) }
        guard !text.isEmpty else { return self }
        var branch: Branch = self
        let first: Int = codes.firstPassing { order($0) >= 0 }
        branch.codes = first..<(first..<codes.upperBound).firstPassingNearStart { order($0) != 0 }
        branch.depth += text.count
        branch.start = start.appending(text)
        return branch
    }

    /// Visits each letter of so many bytes that may come next.
    @inline(__always) func forEachLetter(ofLength length: Int, _ body: (ByteView) -> Void) {
        // Near the start of a word, trying them all on the filter costs less than finding out.
        guard length > 1 || depth > 3 else {
            var letters = ByteView(Self.asciiLetters)
            while !letters.isEmpty { body(letters.take(1)) }
            return
        }
        func lead(_ code: Int) -> UInt8 { words[code].dropFirst(depth).first ?? 0 }
        var code: Int = codes.firstPassing { lead($0) > Words.wholeMark && lead($0).lengthOfCharacter >= length }
        while code < codes.upperBound, lead(code).lengthOfCharacter == length {
            let letter: ByteView = words[code].dropFirst(depth).prefix(length)
            body(letter)
            code = ((code + 1)..<codes.upperBound).firstPassingNearStart {
                words[$0].dropFirst(depth).order(ofStartAgainst: letter) > 0
            }
        }
    }
}

extension ByteView {
    @inline(__always) fileprivate func begins(with text: ByteView) -> Bool { order(ofStartAgainst: text) == 0 }

    /// Zero if it begins with the text. Most words differ at once, which a loop sees sooner than a call of `memcmp`.
    @inline(__always) fileprivate func order(ofStartAgainst text: ByteView) -> Int {
        for offset in 0..<Swift.min(count, text.count) {
            let difference = Int(self[startIndex &+ offset]) &- Int(text[text.startIndex &+ offset])
            if difference != 0 { return difference }
        }
        return count < text.count ? -1 : 0
    }
}
