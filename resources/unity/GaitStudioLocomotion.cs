// Imports a locomotion set from Gait Studio. Save one copy of this in a folder named Editor.
// Beside hero.fbx it reads hero.locomotion.json: it marks the loops, and makes each marker an animation event.
// Assets > Gait Studio > Make Animator Controller then builds the blend tree of the selected FBX.
// It follows Unity 6's scripting reference, and has not been run in Unity.

using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.Animations;
using UnityEngine;

public class GaitStudioLocomotion : AssetPostprocessor
{
    [Serializable] public class Marker { public string name; public float time; }
    [Serializable] public class Take { public string name; public float seconds, right, ahead; public bool loops, blended; public Marker[] markers; }
    [Serializable] public class Manifest { public Take[] clips; }

    static string ManifestPath(string model) => Path.ChangeExtension(model, ".locomotion.json");

    static Take[] TakesOf(string model) => File.Exists(ManifestPath(model))
        ? JsonUtility.FromJson<Manifest>(File.ReadAllText(ManifestPath(model))).clips
        : new Take[0];

    // Clips that have been set up already are the user's own, and stay as they are.
    void OnPreprocessAnimation()
    {
        var importer = (ModelImporter)assetImporter;
        var takes = TakesOf(assetPath);
        if (takes.Length == 0 || importer.clipAnimations.Length > 0)
            return;
        var clips = importer.defaultClipAnimations;
        foreach (var clip in clips)
            clip.loopTime = takes.Any(take => take.name == clip.takeName && take.loops);
        importer.clipAnimations = clips;
        importer.animationCompression = ModelImporterAnimationCompression.Off;
    }

    void OnPostprocessAnimation(GameObject root, AnimationClip clip)
    {
        var take = TakesOf(assetPath).FirstOrDefault(each => each.name == clip.name);
        if (take == null)
            return;
        context.DependsOnSourceAsset(ManifestPath(assetPath));
        var events = take.markers.Select(marker => new AnimationEvent
        {
            functionName = "OnMarker",
            stringParameter = marker.name,
            time = marker.time,
            messageOptions = SendMessageOptions.DontRequireReceiver,
        });
        AnimationUtility.SetAnimationEvents(clip, AnimationUtility.GetAnimationEvents(clip).Concat(events).ToArray());
    }

    [MenuItem("Assets/Gait Studio/Make Animator Controller", true)]
    static bool CanMakeController() =>
        Selection.activeObject != null && TakesOf(AssetDatabase.GetAssetPath(Selection.activeObject)).Any(take => take.blended);

    [MenuItem("Assets/Gait Studio/Make Animator Controller")]
    static void MakeController()
    {
        var model = AssetDatabase.GetAssetPath(Selection.activeObject);
        var clips = AssetDatabase.LoadAllAssetRepresentationsAtPath(model).OfType<AnimationClip>().ToArray();
        var path = AssetDatabase.GenerateUniqueAssetPath(Path.ChangeExtension(model, ".controller"));
        var controller = AnimatorController.CreateAnimatorControllerAtPath(path);
        controller.AddParameter("Right", AnimatorControllerParameterType.Float);
        controller.AddParameter("Ahead", AnimatorControllerParameterType.Float);
        controller.CreateBlendTreeInController("Locomotion", out var tree);
        tree.blendType = BlendTreeType.FreeformDirectional2D;
        tree.blendParameter = "Right";
        tree.blendParameterY = "Ahead";
        foreach (var take in TakesOf(model).Where(each => each.blended))
            tree.AddChild(clips.FirstOrDefault(clip => clip.name == take.name), new Vector2(take.right, take.ahead));
        AssetDatabase.SaveAssets();
    }
}
