package frameworks

// SetupScripts is the keyword of setup() that lists scripts by their paths.
const SetupScripts = "scripts"

// SetupExtension ends the name of each class that declares a compiled module.
const SetupExtension = "Extension"
