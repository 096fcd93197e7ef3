# Tools for Apple and Android apps and devices.

plutil:
  operands: text... write
  style: long
  does: write
  options: {write: -o, text: -convert -extract}
  cases:
    - {flags: -p -lint, operands: read..., does: read}
    - {flags: -o, operands: read..., does: read}
    - {line: '^-extract \S+ raw ', operands: text read..., does: read}
  example: [plutil -p a => read a, plutil -replace K -string v a => write a, plutil -convert json -o - a => read a]
PlistBuddy:
  operands: write
  options: {text: -c}
  cases: [{line: '^-c [pP]rint( \S+)? [^\s-]\S*$', operands: read}]
  example: [PlistBuddy -c 'Print :K' a => read a, PlistBuddy -c 'Set :K 1' a => write a]
lipo:
  operands: read...
  style: long
  options: {write: -o|-output}
  example: [lipo -info a => read a, "lipo -create a b -output c => read a, write c"]
codesign:
  does: write
  cases: [{line: '^((-d?v*|--display|--verify|--verbose\S*|--deep|--strict) )+[^\s-]\S*$', operands: list..., does: read}]
  example: [codesign -dv a => read a, codesign -s me a => write]
sips:
  operands: text... write
  options: {text: -g|--getProperty, write: -o|--out}
  cases: [{line: '^((-g|--getProperty) \S+ )+[^-]\S*( [^-]\S*)*$', operands: read...}, {flags: -o, operands: text... read}]
  example: [sips -g pixelWidth a => read a, sips -Z 64 a => write a]
log:
  does: execute
  commands: {show | stream | stats: read, erase: delete system}
  example: log show --last 1m => read
installer: {does: write system, style: long, options: {installer: -pkg}, example: installer -pkg a -target / => write}
altool | notarytool | iTMSTransporter:
  does: fetch, execute
  cases: [{flags: --upload-app --upload-package, does: send publish}]
  example: NAME --upload-app -f a.ipa => send
fastlane:
  operands: task...
  does: execute
  cases:
    - {verb: deliver supply upload_to_*, without: --validate_only, matching: '^(?!\S+ (init|download))', does: send publish}
    - {verb: nuke match_nuke, does: destroy cloud}
  example: [fastlane test => execute, "fastlane deliver => send, execute"]
aapt | aapt2: {does: write, commands: {dump | list | version: read}, example: NAME dump badging a.apk => read}
adb:
  does: execute
  version: version
  cases: [{line: '--wipe_data\b|\b(MASTER_CLEAR|FACTORY_RESET)\b|\brm -\w*r\w* /(sdcard|data|storage/emulated/0)(/DCIM)?/?\*?$', does: destroy disk}]
  example: [adb install a.apk => execute, adb shell rm -rf /sdcard/DCIM => destroy]
fastboot:
  does: execute
  cases: [{flags: -w, does: destroy disk}, {verb: erase format flash flashall unlock, does: destroy disk}]
  example: fastboot erase userdata => destroy
