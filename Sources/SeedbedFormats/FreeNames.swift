/// Makes up names that are not in use.
struct FreeNames {
    private var taken: Set<String>
    private let ignoresCase: Bool

    init(besides names: [String] = [], ignoresCase: Bool = false) {
        taken = Set(names)
        self.ignoresCase = ignoresCase
    }

    /// `stem`, or else `stem_2` and so on.
    mutating func spare(_ stem: String) -> String {
        var name: String = stem
        var number = 1
        while !taken.insert(ignoresCase ? name.lowercased() : name).inserted {
            number += 1
            name = "\(stem)_\(number)"
        }
        return name
    }
}
